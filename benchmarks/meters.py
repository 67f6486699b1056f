"""Measures of stereo sound at 44.1 kHz, which is indexed [frame, side]."""

import numpy as np

RATE = 44100
_WINDOW, _TENTH = 4096, RATE // 10
# The two filters of ITU-R BS.1770's K-weighting, which it gives at 48 kHz.
_K_WEIGHTING = (
    ((1.53512486, -2.69169619, 1.19839281), (1, -1.69065929, 0.73248077)),
    ((1, -2, 1), (1, -1.99004745, 0.99007225)),
)


def decibels(power):
    return float(10 * np.log10(max(power, 1e-12)))


def _pieces(sound, length):
    """Cut sound into pieces, indexed [piece, frame, side], with silence to fill the last."""
    return np.pad(sound, ((0, -len(sound) % length), (0, 0))).reshape(-1, length, 2)


def lufs(sound):
    """Return the gated loudness of BS.1770."""
    pieces = _pieces(sound, 32 * _TENTH)
    z = np.exp(2j * np.pi * np.fft.rfftfreq(32 * _TENTH, 48000 / RATE))
    weights = np.prod([abs(np.polyval(b, z) / np.polyval(a, z)) for b, a in _K_WEIGHTING], axis=0)
    weighted = (np.fft.irfft(np.fft.rfft(each.T) * weights) for each in pieces)
    tenths = np.ravel([(each**2).sum(0).reshape(-1, _TENTH).mean(1) for each in weighted])
    powers = np.convolve(tenths[: len(sound) // _TENTH], [10**-0.0691 / 4] * 4, "valid")
    powers = powers[powers > 1e-7]
    return decibels(powers[powers > powers.mean() / 10].mean() if len(powers) else 0)


def in_mono(sound):
    """Return what one speaker makes of it, on both sides."""
    return np.repeat((sound[:, :1] + sound[:, 1:]) / 2, 2, axis=1)


def true_peak_db(sound):
    """Return the highest peak between samples too, at four times the rate."""
    margin = 256
    padded = np.pad(sound, ((margin, _WINDOW + margin), (0, 0)))
    peaks, highest = np.abs(_pieces(sound, _WINDOW)).max(axis=(1, 2)), 0
    for start in _WINDOW * np.flatnonzero(peaks >= 0.7 * peaks.max()):
        piece = padded[start : start + _WINDOW + 2 * margin].T
        fine = 4 * np.fft.irfft(np.fft.rfft(piece), 4 * piece.shape[1])
        highest = max(highest, np.abs(fine[:, 4 * margin : -4 * margin]).max())
    return decibels(highest**2)


def spectral_figures(sound):
    """Return the width, flatness, centroid and air. The two medians leave out silence."""
    windows = _pieces(sound[: len(sound) // _WINDOW * _WINDOW], _WINDOW)
    left, right = np.fft.rfft(windows.transpose(2, 0, 1) * np.hanning(_WINDOW))
    mid, side, hz = (
        abs(left + right) ** 2,
        abs(left - right) ** 2,
        np.fft.rfftfreq(_WINDOW, 1 / RATE),
    )

    def band(spectra, low_hz, high_hz=16000):
        return spectra[..., (low_hz <= hz) & (hz < high_hz)]

    powers = mid + side
    sounding = powers[powers.sum(1) > powers.sum(1).mean() / 100]
    middle, sizes = band(sounding, 500, 4000) + 1e-12, np.sqrt(band(sounding, 20))
    return {
        "width above 300 Hz, dB": decibels(band(side, 300).sum() / band(mid, 300).sum()),
        "flatness, dB": decibels(np.median(np.exp(np.log(middle).mean(1)) / middle.mean(1))),
        "centroid, Hz": float(np.median(sizes @ band(hz, 20) / sizes.sum(1))),
        "air, dB": decibels(band(powers, 6000).sum() / band(powers, 20).sum()),
    }


def figures(sound):
    return {"LUFS": lufs(sound), "true peak, dB": true_peak_db(sound), **spectral_figures(sound)}
