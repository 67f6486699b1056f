"""The panel that edits the piece and its voices while they play."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from lifemusic import limits
from lifemusic.life.rule import parse_wrap
from lifemusic.life.world import universe_of
from lifemusic.music import pitch, timing
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.music.styles import STYLES, style_of
from lifemusic.music.voice import DIRECTIONS, INSTRUMENTS
from lifemusic.values import parse_point
from lifemusic.window import dialogs
from lifemusic.window.bindings import COMMANDS
from lifemusic.window.form import AS_FIRST, LEFT, RIGHT, ROW, TALL, ButtonSpec, Form
from lifemusic.window.widget_group import WidgetGroup
from lifemusic.window.widgets import Button, Entry, Face

if TYPE_CHECKING:
    from lifemusic.window.app import App

_TABS = ("Piece", "Voice", "Strip")


class Panel:
    def __init__(self, app: "App") -> None:
        self.shown: bool = True
        self.tab = _TABS[0]
        self._app = app
        self._pages: dict[str, WidgetGroup] = {}

    @property
    def group(self) -> WidgetGroup:
        if self.tab not in self._pages:
            page = Form(self._app)
            page.buttons(self._tab(name) for name in _TABS)
            page.y += 8
            {"Piece": _piece, "Voice": _voice, "Strip": _strip}[self.tab](page)
            self._pages[self.tab] = page.group
        return self._pages[self.tab]

    def _tab(self, name: str) -> ButtonSpec:
        tip = {"Piece": "Style, tempo, output and world", "Voice": "A voice's pitches and sound"}
        action = partial(setattr, self, "tab", name)
        return (
            lambda: Face(name, lit=self.tab == name),
            action,
            tip.get(name, "Its strip and rhythm"),
        )


_style_of = lru_cache(1)(style_of)


def _piece(page: Form) -> None:
    app, studio = page.app, page.studio

    def style(name: str) -> ButtonSpec:
        return (
            lambda: Face(name.title(), lit=_style_of(studio.piece) == name),
            partial(studio.set_style, name),
            f"{STYLES[name].about}  (Y)",
        )

    def switch(key: str, tip: str) -> ButtonSpec:
        return (
            lambda: Face(key.title(), lit=getattr(studio.piece, key)),
            lambda: studio.set_piece(**{key: not getattr(studio.piece, key)}),
            tip,
        )

    def wrap(text: str) -> None:
        size = None if text.strip().lower() in ("", "off") else parse_wrap(text)
        app.editor.set_rule(universe_of(studio.world).rule.wrapped(size))

    def title(text: str) -> None:
        page.group.label(text, (LEFT, page.y + 4, 200, 22), bold=12)
        page.y += 30

    page.y -= 6
    title("Style")
    for start in range(0, len(STYLES), 3):
        page.buttons(map(style, list(STYLES)[start : start + 3]))
    title("Sound")
    page.number(
        "Tempo",
        (30, 240, 1),
        lambda: studio.piece.bpm,
        lambda bpm, gesture: studio.set_piece(gesture, bpm=bpm),
        "Beats a minute  (, and .)",
    )
    page.number(
        "Volume",
        (0, 100, 1),
        lambda: round(100 * studio.volume),
        lambda percent, _: studio.set_volume(percent / 100),
        "How loud it plays here; exports are not changed  ( and )",
    )
    page.voice_number("Strip (d)", "last_column", (0, 95, 1), "The last column heard  (< and >)")
    output, rule = COMMANDS["output"], COMMANDS["rule"]
    page.menu("Output", lambda: studio.output_name, partial(output.run, app, ""), output.tip)
    title("World")
    page.menu(
        "Rule", lambda: universe_of(studio.world).rule.name, partial(rule.run, app, ""), rule.tip
    )
    Entry(
        page.group,
        page.row("Wrap"),
        lambda: "{}x{}".format(*studio.world.wrap) if studio.world.wrap else "",
        wrap,
        "Make the world a torus of this width and height  (W)",
        "off, or like 40x15",
    )
    page.number(
        "Diameter",
        (0, 100, 1),
        lambda: app.editor.diameter,
        lambda diameter, _: app.set_diameter(int(diameter)),
        "A random fill covers x and y from minus this to plus this  (+ and -)",
    )
    hold: ButtonSpec = (
        lambda: Face("Hold", lit=bool(universe_of(studio.world).held.tile_count)),
        app.editor.hold_or_free,
        "Keep the strip's cells alive in every generation, or free them",
    )
    revive = switch("revive", "Seed new life when the music stops or loops")
    page.buttons([revive, switch("follow", "Move the strips with the pattern"), hold])


def _which_voice(page: Form) -> None:
    studio, group = page.studio, page.group

    def names() -> list[str]:
        return [
            f"{n}  {resolved.name}" for n, resolved in enumerate(resolved_voices(studio.piece), 1)
        ]

    def choose() -> None:
        items = [
            (name, partial(setattr, studio, "voice_index", i)) for i, name in enumerate(names())
        ]
        dialogs.menu(page.app, items, names()[studio.voice_index])

    def count_button(icon: str, x: int, stop: float, action: Callable[[], None], tip: str) -> None:
        rect = x, page.y, TALL, TALL
        Button(group, rect, lambda: Face("", icon, len(studio.piece.voices) != stop), action, tip)

    rect = LEFT, page.y, RIGHT - LEFT - 62, TALL
    tip = "The voice to edit  (Tab)"
    Button(group, rect, lambda: Face(names()[studio.voice_index], menu=True), choose, tip)
    count_button("minus", RIGHT - 59, limits.VOICES.low, studio.remove_voice, "Remove this voice")
    count_button("plus", RIGHT - 28, limits.VOICES.high, studio.add_voice, "Add a voice")
    page.y += ROW + 8


def _voice(page: Form) -> None:
    _which_voice(page)
    programs = "A General MIDI program, from 0 to 127"
    page.voice_menu("Instrument", "instrument", INSTRUMENTS, "What it sounds like", other=programs)
    semitones = "Semitones above the root, such as 0,3,7"
    page.voice_menu("Scale", "scale", pitch.SCALES, "The pitches of the rows", AS_FIRST, semitones)
    page.voice_menu("Root", "root", pitch.NAMES, "The note of the lowest row", AS_FIRST)
    page.voice_number("Octave", "octave", (0, 7, 1), "The octave of the lowest row")
    page.voice_menu("Range", "octaves", range(1, 6), "Fold the rows into so many octaves", "auto")
    Entry(
        page.group,
        page.row("Chords"),
        lambda: page.setting("chords") or "",
        lambda text: page.studio.set_voice(chords=text.strip() or None),
        "A chord to a bar, by name or by degree. Left empty, as the first voice",
        "like Am F C G",
    )
    page.voice_menu("Max notes", "max_notes", range(1, 7), "Thin each chord; 1 is a melody", "all")
    page.voice_menu("Channel", "channel", range(1, 17), "The MIDI channel", "next free")
    page.voice_number("Volume", "volume", (0, 127, 1), "The velocity of its notes")
    page.voice_switches(
        mute="Silence this voice",
        newborn="Sound only newborn cells",
        dynamics="Play births and downbeats more strongly",
    )


def _strip(page: Form) -> None:
    _which_voice(page)
    Entry(
        page.group,
        page.row("Corner"),
        lambda: "{x}, {y}".format(**vars(page.studio.resolved.voice)),
        lambda text: page.studio.set_voice(**dict(zip("xy", parse_point(text), strict=True))),
        "The x and y of the strip's lower-left corner",
    )
    page.voice_number("Strip (d)", "last_column", (0, 95, 1), "The last column heard  (< and >)")
    page.voice_number("Rows", "rows", (1, 36, 1), "How many rows are heard")
    page.voice_menu("Stray", "stray", range(8), "Sound only cells so near to the theme", "any")
    page.voice_menu("Step", "step", timing.STEPS, "How long a column lasts; t is a triplet")
    page.voice_number("Gate", "gate", (0.05, 4, 0.05), "How many steps a note lasts")
    page.voice_number(
        "Swing", "swing", (0, 0.75, 0.01), "Delay every second step; 0.33 is a triplet"
    )
    page.voice_menu("Direction", "direction", DIRECTIONS, "Which way the playhead goes")
    page.voice_number(
        "Repeats", "repeats", (1, 8, 1), "How often the first voice plays a variation"
    )
    page.voice_switches(
        trim="Drop the empty columns at both ends", tie="Hold a run of cells in a row as one note"
    )
