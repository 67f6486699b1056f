"""The few MIDI messages that lifemusic sends and reads, as bytes. Channels count from 1."""

NOTE_OFF, NOTE_ON, CONTROL, PROGRAM = 0x80, 0x90, 0xB0, 0xC0
SONG_POSITION, CLOCK, START, CONTINUE, STOP = 0xF2, 0xF8, 0xFA, 0xFB, 0xFC
SUSTAIN, ALL_SOUND_OFF, RESET_CONTROLLERS, _ALL_NOTES_OFF = 64, 120, 121, 123


def note_on(channel: int, pitch: int, velocity: int) -> bytes:
    return bytes((NOTE_ON + channel - 1, pitch, velocity))


def note_off(channel: int, pitch: int) -> bytes:
    return bytes((NOTE_OFF + channel - 1, pitch, 64))


def program_change(channel: int, program: int) -> bytes:
    return bytes((PROGRAM + channel - 1, program))


def control_change(channel: int, number: int, value: int) -> bytes:
    return bytes((CONTROL + channel - 1, number, value))


def is_control_change(message: bytes) -> bool:
    """Return whether a message sets a controller. All Notes Off shares its status, but does not."""
    return kind(message) == CONTROL and message[1] != _ALL_NOTES_OFF


def all_notes_off(channel: int) -> bytes:
    return control_change(channel, _ALL_NOTES_OFF, 0)


def is_all_notes_off(message: bytes) -> bool:
    return kind(message) == CONTROL and message[1] == _ALL_NOTES_OFF


def song_position(sixteenths: int) -> bytes:
    return bytes((SONG_POSITION, sixteenths & 0x7F, sixteenths >> 7 & 0x7F))


def kind(message: bytes) -> int:
    """Return a message's status without its channel. A note-on with no velocity is a note-off."""
    if message[0] >= 0xF0:
        return message[0]
    status = message[0] & 0xF0
    return NOTE_OFF if status == NOTE_ON and not message[-1] else status


def channel(message: bytes) -> int:
    return (message[0] & 0x0F) + 1


def song_position_pulses(message: bytes) -> int:
    """Return where a Song Position points, in pulses of MIDI clock."""
    return 6 * (message[1] | message[2] << 7)
