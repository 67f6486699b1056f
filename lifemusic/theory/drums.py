"""The drum kit."""

DRUMS = "drums"
DRUM_CHANNEL = 10

KICK, SNARE, HAT, CRASH = 36, 38, 42, 49
KIT = {
    KICK: "kick",
    SNARE: "snare",
    HAT: "hat",
    46: "open",
    39: "clap",
    37: "rim",
    45: "tom1",
    47: "tom2",
    50: "tom3",
    51: "ride",
    70: "shaker",
    54: "tamb",
    56: "cowbell",
    75: "clave",
    CRASH: "crash",
}
"""The General MIDI drum of each row, from the bottom."""

_OTHERS = {
    27: ("zap", "rim"),
    28: ("slap", "clap"),
    29: ("push", "shaker"),
    30: ("pull", "shaker"),
    31: ("sticks", "rim"),
    32: ("click", "rim"),
    33: ("tick", "clave"),
    34: ("ding", "cowbell"),
    35: ("kick2", "kick"),
    40: ("snare2", "snare"),
    41: ("floor1", "tom1"),
    43: ("floor2", "tom1"),
    44: ("pedal", "hat"),
    48: ("midtom", "tom2"),
    52: ("china", "crash"),
    53: ("bell", "ride"),
    55: ("splash", "crash"),
    57: ("crash2", "crash"),
    58: ("rattle", "tamb"),
    59: ("ride2", "ride"),
    60: ("bongo2", "tom3"),
    61: ("bongo1", "tom3"),
    62: ("conga3", "tom3"),
    63: ("conga2", "tom3"),
    64: ("conga1", "tom2"),
    65: ("timbal2", "tom3"),
    66: ("timbal1", "tom3"),
    67: ("agogo2", "cowbell"),
    68: ("agogo1", "cowbell"),
    69: ("cabasa", "shaker"),
    71: ("whistle", "clave"),
    72: ("whistle2", "clave"),
    73: ("guiro1", "shaker"),
    74: ("guiro2", "shaker"),
    76: ("block2", "clave"),
    77: ("block1", "clave"),
    78: ("cuica2", "tom3"),
    79: ("cuica1", "tom2"),
    80: ("trimute", "hat"),
    81: ("triangle", "ride"),
    82: ("shaker2", "shaker"),
    83: ("jingle", "tamb"),
    84: ("chimes", "ride"),
    85: ("castanet", "clave"),
    86: ("surdo2", "tom1"),
    87: ("surdo1", "tom1"),
}
"""The other drums of General MIDI, GS and GM2: a name, and the most similar drum of the kit."""

DRUM_NAMES = KIT | {pitch: name for pitch, (name, _) in _OTHERS.items()}
_PITCHES = {name: pitch for pitch, name in KIT.items()}
_LOWEST, _HIGHEST = min(DRUM_NAMES), max(DRUM_NAMES)


def stand_in(pitch: int) -> int:
    """Return the drum of the kit that is most like any key."""
    named = max(_LOWEST, min(pitch, _HIGHEST))
    return named if named in KIT else _PITCHES[_OTHERS[named][1]]


def kit_rows(rows: int, octaves: int | None) -> tuple[int, ...]:
    """Return the drum of each row. An octave stands for three drums."""
    kit = list(KIT)[: 3 * octaves if octaves else None]
    return tuple(kit[row % len(kit)] for row in range(rows))
