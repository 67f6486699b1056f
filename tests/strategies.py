"""Random pieces for property tests."""

from dataclasses import replace

from hypothesis import strategies as st

from lifemusic import Piece, Section, Voice
from lifemusic.life.soup import soup, square
from lifemusic.life.universe import Universe
from lifemusic.life.world import world_of
from lifemusic.theory import pitch, timing
from lifemusic.theory.key import KEYS
from lifemusic.theory.scales import SCALES


def random_world(seed):
    return world_of(Universe(soup(square(20), seed)))


voices = st.builds(
    Voice,
    name=st.none() | st.text(max_size=6),
    x=st.integers(-9, 9),
    last_column=st.integers(0, 12),
    rows=st.integers(1, 30),
    scale=st.sampled_from([*SCALES, "drums", "0,1,17"]),
    root=st.sampled_from(pitch.NAMES),
    octave=st.integers(-1, 9),
    octaves=st.none() | st.integers(1, 3),
    chords=st.sampled_from(["", "1 6 4 7"]),
    step=st.sampled_from(list(timing.STEPS)),
    gate=st.floats(0.05, 4),
    swing=st.floats(0, 0.75),
    trim=st.booleans(),
    repeats=st.integers(1, 2),
    direction=st.sampled_from(["forward", "backward", "bounce"]),
    max_notes=st.none() | st.integers(1, 3),
    tie=st.booleans(),
    newborn=st.booleans(),
    dynamics=st.booleans(),
    stray=st.none() | st.integers(0, 3),
    channel=st.none() | st.integers(1, 2),
    volume=st.integers(0, 127),
)


pieces = st.builds(
    Piece,
    st.integers(0, 99).map(random_world),
    st.lists(voices, min_size=1, max_size=4),
    bpm=st.floats(10, 1000),
    revive=st.booleans(),
    follow=st.booleans(),
    seed=st.integers(0, 2**63 - 1),
)


meters = st.sampled_from([*timing.METERS, "1/16", "3+2/4", "5/16", "2+3+2/8"])
keys = st.sampled_from([*KEYS, "Cb major", "A# minor", "F lydian"])
progressions = st.sampled_from(["I vi [ii V7]", "Am:2 F/A:1/2 G", "bVII | % | iv V", "1 4"])
_changes = {
    "world": st.none() | st.integers(0, 99).map(random_world),
    "mute": st.sampled_from([(), ("1",)]),
    "voices": st.none()
    | st.just({"1": {"step": "1/8.", "max_notes": None, "instrument": "bell"}})
    | st.lists(voices, min_size=1, max_size=2),
    "bpm": st.none() | st.floats(10, 1000),
    "end_bpm": st.none() | st.floats(10, 1000),
    "meter": st.none() | meters,
    "key": st.none() | keys,
    "chords": st.none() | progressions,
    "swing": st.none() | st.floats(0, 0.75),
    "revive": st.none() | st.booleans(),
    "fade": st.sampled_from([None, "in", "out"]),
    "ending": st.booleans(),
}
sections = st.builds(
    Section, start=st.integers(0, 9), bars=st.integers(1, 3), **_changes
) | st.builds(Section, generations=st.lists(st.integers(0, 9), min_size=1, max_size=2), **_changes)
songs = st.builds(
    replace,
    pieces,
    meter=meters,
    key=st.none() | keys,
    chords=st.none() | progressions,
    swing=st.sampled_from([0, 0.33]),
    sections=st.fixed_dictionaries({"A": sections, "b-2": sections}),
    form=st.sampled_from(["A b-2 A", "A' (b-2 A')*2", "b-2*2 A"]),
)
