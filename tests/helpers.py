"""Ways to look at what was played or written."""

import io
import time
import wave

import mido
import numpy as np

from lifemusic.midi import messages
from lifemusic.music import timeline
from lifemusic.playback.devices import DeviceConfig, Devices
from lifemusic.playback.outputs.output import Output, OutputSpec
from lifemusic.studio.studio import Studio
from tests.scheduler import ManualScheduler

GLIDER = [(1, 3), (2, 1), (2, 3), (3, 2), (3, 3)]


class Recorder(Output):
    def __init__(self, spec=None, lead_s=0.0):
        super().__init__(spec or OutputSpec(Recorder))
        self.timed, self._lead_s = [], lead_s

    @property
    def lead_s(self):
        return self._lead_s

    def send(self, message, due_s):
        self.timed.append((round(due_s, 6), message))

    @property
    def messages(self):
        return [message for _, message in self.timed]


def struck(sent):
    """Return the channel, pitch and velocity of each note-on."""
    return [(messages.channel(m), m[1], m[2]) for m in sent if messages.kind(m) == messages.NOTE_ON]


def pitches(sent):
    return [pitch for _, pitch, _ in struck(sent)]


def left_on(sent):
    """Return the keys that are down at the end. Striking a key that is down is an error."""
    down = set()
    for message in list(sent):
        if messages.kind(message) == messages.NOTE_ON:
            assert (messages.channel(message), message[1]) not in down
            down.add((messages.channel(message), message[1]))
        elif messages.kind(message) == messages.NOTE_OFF:
            down.discard((messages.channel(message), message[1]))
    return down


def clips(piece, count, first=0):
    return list(timeline.clips(piece, timeline.state_at(piece, first), count))


def notes(piece, count):
    return [note for clip in clips(piece, count) for note in clip.notes]


def midi_notes(source):
    """Return the tick, end, channel, pitch and velocity of each note, as mido reads them."""
    file = (
        mido.MidiFile(file=io.BytesIO(source))
        if isinstance(source, bytes)
        else mido.MidiFile(source)
    )
    found = []
    for track in file.tracks:
        tick, down = 0, {}
        for event in track:
            tick += event.time
            if event.type == "note_on":
                assert event.note not in down
                down[event.note] = tick, event.velocity
            elif event.type == "note_off":
                start, velocity = down.pop(event.note)
                found.append((start, tick, event.channel + 1, event.note, velocity))
        assert not down
    return sorted(found)


def wav_frames(path):
    with wave.open(str(path)) as file:
        data = np.frombuffer(file.readframes(file.getnframes()), np.int16)
        return data.reshape(-1, file.getnchannels()) / 32768, file.getframerate()


def pitch_in(samples, rate):
    """Return the lowest strong partial as a MIDI pitch. A piano's second may be the strongest."""
    spectrum = np.abs(np.fft.rfft(samples * np.hanning(len(samples)), 1 << 19))
    lowest = np.argmax(spectrum >= 0.5 * spectrum.max())
    peak = spectrum[: round(1.5 * lowest) + 1].argmax()
    return 69 + 12 * np.log2(max(peak, 1) * rate / (1 << 19) / 440)


def tune_in(path, count, beat_s):
    """Return the pitch of each beat of a recording, from its first sound on."""
    frames, rate = wav_frames(path)
    sound = frames[:, 0]
    start = np.argmax(np.abs(sound) > 0.1 * np.abs(sound).max())
    middles = (start + round((n + 0.3) * beat_s * rate) for n in range(count))
    return [round(pitch_in(sound[at : at + round(0.5 * beat_s * rate)], rate)) for at in middles]


def make_studio(piece, output, scheduler=None, **config):
    """With no scheduler, it has no threads and a clock that `run_until` moves."""
    devices = Devices(DeviceConfig(output.spec, **config), output, scheduler or ManualScheduler())
    return Studio(piece, devices)


def pass_time(scheduler, seconds):
    if isinstance(scheduler, ManualScheduler):
        scheduler.advance(seconds)
    else:
        time.sleep(seconds / 5)


def run_until(studio, condition, seconds=60):
    deadline = studio.now() + seconds
    studio.update()
    while not condition():
        assert studio.now() < deadline, "timed out"
        pass_time(studio.scheduler, 0.01)
        studio.update()


def run_for(studio, seconds):
    end_s = studio.now() + seconds
    run_until(studio, lambda: studio.now() >= end_s, seconds + 60)


def settle(studio):
    run_until(studio, lambda: studio.settled)


def finish(studio):
    run_until(studio, lambda: studio.settled and studio.mode is None)
