"""The table of addresses, made from the tables of settings and of actions.

An action has an address only if it is named here, so none reads or writes a file, opens a device
or quits. Values that could hold up the music have narrower limits here than elsewhere.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from lifemusic import limits
from lifemusic.composer.choices import MOODS
from lifemusic.control.control import Control
from lifemusic.editing import arrangement
from lifemusic.editing.styles import STYLES
from lifemusic.errors import InputError, one_of, suggestion
from lifemusic.life.rule import NAMED, parse_rule, parse_wrap
from lifemusic.life.world import universe_of
from lifemusic.limits import Limit
from lifemusic.music.mix import UNSET_VALUES
from lifemusic.music.song import place_of
from lifemusic.piece.piece import PIECE_SETTINGS, Piece
from lifemusic.piece.section import SECTION_SETTINGS
from lifemusic.piece.settings import Number, Setting, Switch, Text, Whole
from lifemusic.piece.voice import VOICE_SETTINGS
from lifemusic.playback.lookahead import Mode
from lifemusic.studio.actions import ACTIONS, QUEUED, nudge_written_tempo, perform
from lifemusic.studio.mixer import AMOUNTS
from lifemusic.studio.performance import TEMPO
from lifemusic.studio.studio import Studio

CELL = "/cell"
"""The address that draws a cell. It takes three values, so it is not a `Control`."""
FADER = "/fader"
"""What comes before an address, for a value from 0 to 1 that spans its control."""

_ON_OFF = Switch("")
_SOLO = Switch("Hear only this voice", default=False)
_WRAP_SIDE = Limit("each side of a wrap", 1, 4096)
_BUTTONS = """stop cancel play_next restart step_back step fill wider narrower discover clear undo
    redo next_style next_voice add_voice remove_voice compose new_take drawing keep sketch repeat
    delete ending keep_mix reset_mix"""
_SWITCHES = "loop evolve hold play_song whole_song pause loop_section record"
_NUDGES = {
    "nudge_last_column": Whole("", Limit("the change of steps", -64, 64), default=1),
    "nudge_master_volume": Number("", Limit("the change of volume", -1, 1), default=0.05),
    "next_card": Whole("", Limit("the number of places", -64, 64), default=1),
    "move_card": Whole("", Limit("the number of places", -64, 64), default=1),
    "lengthen": Whole("", Limit("the way", -1, 1), default=1),
}
OF_ACTION: dict[str, Control] = {}
"""The control of each action, by the action's name."""


def _action(
    name: str,
    takes: Setting | None = None,
    get: Callable[[Studio], Any] | None = None,
    address: str = "",
    convert: Callable[[Any], Any] = lambda value: value,
    **more: Any,
) -> Control:
    def put(studio: Studio, value: Any, _: object) -> None:
        if not isinstance(takes, Switch | None):
            perform(studio, name, convert(value))
        elif not (takes and get) or value != get(studio):
            perform(studio, name)

    address = address or f"/{name}"
    given: dict[str, Any] = {"help": ACTIONS[name].help, "is_action": True, "put": put} | more
    named = takes and replace(takes, key=address[1:])
    OF_ACTION[name] = Control(address, takes=named, get=get, queued=name in QUEUED, **given)
    return OF_ACTION[name]


def _is_active(name: str, studio: Studio) -> bool:
    return bool(ACTIONS[name].active(studio))


def _is_playing(studio: Studio) -> bool:
    return studio.mode is not None


def _play(studio: Studio, *_: object) -> None:
    if studio.mode in (Mode.ON, Mode.SONG):
        return
    if studio.transport.paused:
        studio.transport.resume()
        return
    place, count = studio.song.place, len(studio.song.entries)
    if count:
        studio.play_song(min(studio.transport.first_place, count - 1) if place is None else place)
    else:
        studio.play(Mode.ON)


def launched_place(song: Piece, name: str, first: int = 0) -> int:
    """Return the place in the form that `/section` means by a name, a title or a number."""
    if not song.form:
        raise InputError(f"there is no section {name[:40]!r}; this is not a song")
    numbers = [str(n + 1) for n in range(len(arrangement.entries_of(song)))]
    if name in numbers and name not in song.sections:
        return numbers.index(name)
    return place_of(song, name, first)


def _launch(studio: Studio, name: str, _: object) -> None:
    studio.launch(launched_place(studio.document.song, name, studio.song.place or 0))


def _seek(studio: Studio, bar: int, _: object) -> None:
    outline = studio.song.outline
    if bar > outline.bars:
        known = f"the last is {outline.bars}" if outline.bars else "this is not a song"
        raise InputError(f"there is no bar {bar}; {known}")
    card = next(card for card in outline.cards if bar <= card.first_bar + card.bars)
    perform(studio, "seek", card.place.number, (bar - 1 - card.first_bar) / card.bars)


def _bar(studio: Studio) -> int:
    place, share = studio.transport.song_position or (studio.song.place or 0, 0)
    cards = studio.song.outline.cards[place : place + 1]
    return 1 + sum(card.first_bar + min(int(share * card.bars), card.bars - 1) for card in cards)


def _rule(text: str) -> str:
    for side in parse_rule(text).wrap or ():
        _WRAP_SIDE.check(side)
    return text


def _wrap(text: str) -> tuple[int, int] | None:
    if text.strip().lower() in ("", "off"):
        return None
    width, height = parse_wrap(text)
    return _WRAP_SIDE.check(width), _WRAP_SIDE.check(height)


def _wrap_text(size: tuple[int, int] | None) -> str:
    return "{}x{}".format(*size) if size else "off"


def _length(seconds: float) -> float | None:
    return limits.SECONDS.check(seconds) if seconds else None


def _composing() -> Iterator[Control]:
    moods = ("none", *MOODS)
    yield _action(
        "mood",
        Text("", partial(one_of, "mood", known=moods), choices=moods),
        lambda s: s.compose.mood or "none",
        convert=lambda mood: None if mood == "none" else mood,
        is_action=False,
    )
    yield _action(
        "seconds",
        Number("", replace(limits.SECONDS, low=0), slider=(0, 240, 5)),
        lambda s: s.compose.seconds or 0,
        convert=_length,
        is_action=False,
        help="How long a composed song lasts: from 5 seconds, or 0 for any length",
    )
    yield _action(
        "as_loop",
        _ON_OFF,
        lambda s: s.compose.loop,
        put=lambda studio, on, _: perform(studio, "as_loop", on),
    )
    yield _action(
        "take",
        Whole("", Limit("the take", 1, 10**6)),
        lambda s: take.number if (take := s.compose.takes.current) else 0,
        choices=lambda s: [take.number for take in s.compose.takes.all] or [1],
    )


def _actions() -> Iterator[Control]:
    generation = Whole("", Limit("the generation", 0, 10_000), slider=(0, 127, 1))
    yield Control(
        "/play", "Play on, or play the song", _play, None, _is_playing, is_action=True, queued=False
    )
    yield _action("play_on", _ON_OFF, _is_playing)
    yield _action("play", address="/play_once")
    yield from (_action(name, _ON_OFF, partial(_is_active, name)) for name in _SWITCHES.split())
    yield from map(_action, _BUTTONS.split())
    yield _action(
        "nudge_bpm",
        Whole("", Limit("the change of tempo", -100, 100), default=1),
        put=lambda studio, change, _: nudge_written_tempo(studio, change),
    )
    yield from (_action(name, takes) for name, takes in _NUDGES.items())
    yield Control(
        "/section",
        "Play the song from a section, or from a place counted from 1",
        _launch,
        Text("", numeric=int, key="section"),
        lambda s: str(s.document.entry or ""),
        is_action=True,
        queued=False,
        choices=lambda s: list(dict.fromkeys(map(str, s.song.entries))),
    )
    yield _action(
        "seek",
        Whole("", Limit("the bar", 1, limits.SONG_BARS.high)),
        _bar,
        put=_seek,
        help="Play the song from a bar, counted from 1",
        choices=lambda s: range(1, max(s.song.outline.bars, 1) + 1),
    )
    yield _action("rename", Text(""), lambda s: s.document.section or "")
    style = Text("", partial(one_of, "style", known=STYLES), choices=STYLES)
    yield _action("style", style, lambda s: s.settings.style or "")
    yield from _composing()
    yield _action(
        "voice",
        Whole("", replace(limits.VOICES, name="the voice")),
        lambda s: s.document.voice.index + 1,
        convert=lambda number: number - 1,
        choices=lambda s: range(1, len(s.document.piece.voices) + 1),
    )
    for name, address, text in (
        ("go_to", "/generation", "Go to a generation"),
        ("play_from", "", ACTIONS["play_from"].help),
    ):
        yield _action(name, generation, lambda s: s.document.world.generation, address, help=text)
    speed = Whole("", Limit("the speed", 1, 10))
    yield _action("speed", speed, lambda s: s.generations.rate.speed, is_action=False)
    diameter = Whole("", replace(limits.DIAMETER, high=100))
    yield _action("diameter", diameter, lambda s: s.cells.diameter, is_action=False)
    volume = Number("", Limit("the master volume", 0, 1), slider=(0, 1, 0.01))
    yield _action("master_volume", volume, lambda s: s.player.volume, is_action=False)
    tempo = Number("", TEMPO, slider=(TEMPO.low, TEMPO.high, 0.02), default=1.0)
    yield _action(
        "master_tempo", tempo, lambda s: s.performance.tempo, is_action=False, resets=True
    )
    rule = Text("", _rule, choices=NAMED)
    yield _action("rule", rule, lambda s: universe_of(s.document.world).rule.name, "", parse_rule)
    wrap = Text("", lambda text: _wrap_text(_wrap(text)))
    yield _action("wrap", wrap, lambda s: _wrap_text(s.document.world.wrap), convert=_wrap)
    yield _action("toggle_wrap", _ON_OFF, lambda s: bool(s.document.world.wrap))


def _of_piece(key: str, takes: Setting) -> Control:
    def put(studio: Studio, value: Any, gesture: object) -> None:
        studio.settings.set_piece(gesture, **{key: value})

    def get(studio: Studio) -> Any:
        return getattr(studio.document.piece, key)

    return Control(f"/{key}", takes.help, put, takes, get, resets=True)


def _of_section(key: str, takes: Setting) -> Control:
    def put(studio: Studio, value: Any, gesture: object) -> None:
        studio.song.set_section(gesture, **{key: value})

    def get(studio: Studio) -> Any:
        return getattr(studio.song.section, key, takes.default)

    text = f"The section on the grid: {takes.help[0].lower()}{takes.help[1:]}"
    return Control(f"/section/{key}", text, put, takes, get, resets=key != "bars")


def _of_voice(index: int, key: str, takes: Setting) -> Control:
    def put(studio: Studio, value: Any, gesture: object) -> None:
        if key == "volume":
            studio.mixer.written.set_volume(index, value, gesture)
        elif key in UNSET_VALUES:
            studio.mixer.written.set_fader(index, key, value, gesture)
        elif key == "mute":
            studio.mixer.written.set_mute(index, value)
        elif key == "solo":
            studio.mixer.set_solo(index, value)
        else:
            studio.settings.set_voice_at(index, gesture, **{key: value})

    def get(studio: Studio) -> Any:
        if key == "solo":
            return studio.mixer.is_solo(index)
        if key == "volume":
            return studio.mixer.written.volume(index)
        if key in UNSET_VALUES:
            return studio.mixer.written.fader(index, key)
        return getattr(studio.document.piece.voices[index], key)

    address = f"/voice/{index + 1}/{key}"
    return Control(address, takes.help, put, takes, get, index, queued=key != "solo", resets=True)


def _of_mixer(index: int, key: str, takes: Setting) -> Control:
    def put(studio: Studio, value: Any, _: object) -> None:
        if key in AMOUNTS:
            studio.mixer.set_amount(index, key, value)
        else:
            (studio.mixer.set_muted if key == "mute" else studio.mixer.set_solo)(index, value)

    def get(studio: Studio) -> Any:
        if key in AMOUNTS:
            return studio.mixer.amount(index, key)
        return (studio.mixer.is_muted if key == "mute" else studio.mixer.is_solo)(index)

    address = f"/mixer/{index + 1}/{key}"
    return Control(address, takes.help, put, takes, get, index, queued=False, resets=True)


def _all() -> Iterator[Control]:
    yield from _actions()
    yield from (_of_piece(*each) for each in PIECE_SETTINGS.items())
    yield from (
        _of_section(*each) for each in SECTION_SETTINGS.items() if each[1].page == "Section"
    )
    of_voice = VOICE_SETTINGS | {"solo": _SOLO}
    mute = Switch("Silence this voice, and leave the song as it is", default=False)
    of_mixer = {**AMOUNTS, "mute": mute, "solo": _SOLO}
    for index in range(int(limits.VOICES.high)):
        yield from (_of_voice(index, *each) for each in of_voice.items())
        yield from (_of_mixer(index, *each) for each in of_mixer.items())


CONTROLS = {control.address: control for control in _all()}


def find(address: object) -> Control:
    if isinstance(address, str) and address in CONTROLS:
        return CONTROLS[address]
    text = str(address)[:40]
    before = FADER if text.startswith(f"{FADER}/") else ""
    near = suggestion(text, (before + name for name, each in CONTROLS.items() if not each.voice))
    raise InputError(f"there is no address {text!r}{near}; `lifemusic controls` lists them")


def of_fader(address: object) -> Control | None:
    """Return the control that an address such as /fader/bpm spans."""
    is_fader = isinstance(address, str) and address.startswith(f"{FADER}/")
    return CONTROLS.get(str(address).removeprefix(FADER)) if is_fader else None


def check_voice(control: Control, piece: Piece) -> None:
    if control.voice is not None and control.voice >= len(piece.voices):
        raise InputError(f"there is no voice {control.voice + 1}; the last is {len(piece.voices)}")


def listing() -> Iterator[tuple[str, str, str]]:
    """Yield each address, what it takes and what it does. N stands for a voice's number."""
    for address, control in CONTROLS.items():
        if not control.voice:
            yield address.replace("/1/", "/N/"), control.range_text, control.help
    yield CELL, "X Y, then 0 or 1", "Draw or erase a cell, or a note of a composed section"
    yield f"{FADER}/ADDRESS", "0 to 1", "Span any address above, as a knob does: /fader/bpm 0.5"
