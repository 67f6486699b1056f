"""A song to perform on, and ways to hear what a performance sent."""

import io
from dataclasses import replace

import mido

import lifemusic
from lifemusic import Piece, Section, Voice, World
from lifemusic.midi import messages
from lifemusic.studio.actions import perform
from tests.helpers import GLIDER, run_until

LEAD = Voice(name="lead", level=-6, last_column=7, trim=False, step="1/8")
LOW = Voice(name="low", octave=3, last_column=7, trim=False, step="1/8", max_notes=1)
SONG = Piece(
    World([*GLIDER, (6, 0), (6, 1), (7, 0), (7, 1)]),
    [LEAD, LOW],
    sections={
        "A": Section(bars=2),
        "B": Section(start=3, bars=2, bpm=150, voices={"lead": {"level": -3, "pan": 0.5}}),
        "C": Section(start=1, bars=2, bpm=100, end_bpm=140, mute=["low"]),
        "D": Section(bars=1, voices=[Voice(name="guest", instrument="harp"), replace(LOW, pan=-1)]),
    },
    form="A B C D A",
)


def composed():
    return lifemusic.compose(lifemusic.load("glider"), bpm=120, form="intro A B", minutes=1)


def begin(studio, action="play_song"):
    perform(studio, action)
    run_until(studio, lambda: studio.transport.position)


def onsets(timed):
    """Return the seconds, channel, pitch and velocity of each note-on, counted from the first."""
    ons = [(t, m) for t, m in timed if messages.kind(m) == messages.NOTE_ON]
    return [(t - ons[0][0], messages.channel(m), m[1], m[2]) for t, m in ons]


def timed_file(data):
    """Return a MIDI file's messages as a recorder has them."""
    found, time_s = [], 0
    for message in mido.MidiFile(file=io.BytesIO(data)):
        time_s += message.time
        found += [] if message.is_meta else [(time_s, bytes(message.bytes()))]
    return found


def mixed_onsets(timed):
    """Return each key's note-ons: the seconds, the velocity, and its channel's mix by then."""
    by_key, mix, first_s = {}, {}, None
    for time_s, message in sorted(timed, key=lambda each: (round(each[0], 5), each[1][0] < 0xA0)):
        channel = messages.channel(message)
        if messages.kind(message) == messages.CONTROL:
            mix[channel, message[1]] = message[2]
        elif messages.kind(message) == messages.NOTE_ON:
            first_s = time_s if first_s is None else first_s
            values = [mix.get((channel, n), usual) for n, usual in ((7, 100), (10, 64), (91, 40))]
            by_key.setdefault((channel, message[1]), []).append(
                (time_s - first_s, message[2], *values)
            )
    return by_key


def assert_same_sound(timed, other, within_s=0.002):
    ours, theirs = mixed_onsets(timed), mixed_onsets(other)
    assert ours and ours.keys() == theirs.keys()
    for key, notes in ours.items():
        assert [note[1:] for note in notes] == [note[1:] for note in theirs[key]], key
        assert max(abs(a[0] - b[0]) for a, b in zip(notes, theirs[key], strict=True)) < within_s
