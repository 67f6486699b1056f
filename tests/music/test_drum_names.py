"""The drums outside the kit."""

from lifemusic.theory.drums import KIT, stand_in
from lifemusic.theory.pitch import note_name


def test_every_drum_has_a_name_of_its_own():
    names = {note_name(pitch, drums=True) for pitch in range(27, 88)}
    assert len(names) == 61
    assert not any(name.isdigit() for name in names)
    assert all(note_name(pitch, drums=True) == name for pitch, name in KIT.items())
    assert note_name(100, drums=True) == "100"


def test_every_key_has_a_stand_in_in_the_kit():
    assert {stand_in(pitch) for pitch in range(128)} == set(KIT)
    assert all(stand_in(pitch) == pitch for pitch in KIT)
    alike = {35: "kick", 40: "snare", 44: "hat", 41: "tom1", 57: "crash", 63: "tom3"}
    assert {pitch: KIT[stand_in(pitch)] for pitch in alike} == alike
    assert (stand_in(0), stand_in(127)) == (stand_in(27), stand_in(87))
