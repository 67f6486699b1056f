"""Our own sound, on JACK servers that restart or run very fast."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.helpers import pitch_in, wav_frames
from tests.parts import FONT, LIFEMUSIC, jack_name, need, output_of, running, until

PORT = "lifemusic-synth:playback0"


@pytest.fixture
def server(jack_turn, monkeypatch):
    need("jackd", "jack_lsp", "jack_rec", "fluidsynth")

    @contextmanager
    def serve(rate):
        driver = ("-d", "dummy", "-r", rate, "-p", 1024)
        with running("jackd", "-r", "-S", "-t", 2000, "-n", name, *driver):
            until(lambda: "playback" in output_of("jack_lsp"))
            yield

    with jack_name() as name:
        monkeypatch.setenv("JACK_DEFAULT_SERVER", name)
        yield serve


def pitch_heard():
    def sound():
        command = ["jack_rec", "-f", "heard.wav", "-d", "1", "-B", str(1 << 20), PORT]
        if PORT not in output_of("jack_lsp"):
            return None
        if b"finished" not in subprocess.run(command, capture_output=True).stdout:
            return None  # A device that is too fast is opened twice.
        frames, rate = wav_frames("heard.wav")
        return frames.std() > 0.003 and (frames[:, 0], rate)

    return round(pitch_in(*until(sound)))


@pytest.mark.parametrize("font", [[], ["--soundfont", FONT]], ids=["built-in", "soundfont"])
def test_the_sound_comes_back_in_tune_with_a_server_that_restarts_at_192_khz(server, font):
    Path("a.rle").write_text("x = 1, y = 1, rule = B/S0\no!")
    command = [*LIFEMUSIC, "play", "a.rle", "--at", "0,0", "--instrument", "pad", *font]
    first = server(48000)
    first.__enter__()
    with running(*command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert pitch_heard() == 72
        finally:
            first.__exit__(None, None, None)
        assert any("the audio device is gone" in line for line in process.stderr)
        with server(192000):
            assert pitch_heard() == 72
            assert "Connected again" in process.stderr.readline()
            process.terminate()
            assert process.wait(10) == 143


def test_playing_says_which_preset_stands_in(jack):
    need("fluidsynth")
    font = Path(__file__).parents[1] / "samples" / "only-preset-40.sf2"
    command = [*LIFEMUSIC, "play", "glider", "--soundfont", font]
    with running(*command, stderr=subprocess.PIPE, text=True) as process:
        assert any("has no program 0" in line for line in process.stderr)
        assert pitch_heard()
