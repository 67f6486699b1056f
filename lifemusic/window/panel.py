"""The panel that edits the piece and its voices while they play."""

from functools import partial

from lifemusic.editing.styles import STYLES
from lifemusic.graphics import palette
from lifemusic.life.rule import parse_wrap
from lifemusic.life.world import universe_of
from lifemusic.music.resolved_voice import resolved_voices
from lifemusic.piece.piece import PIECE_SETTINGS
from lifemusic.piece.settings import Setting
from lifemusic.piece.voice import VOICE_SETTINGS
from lifemusic.studio.actions import ACTIONS
from lifemusic.values import parse_point
from lifemusic.window import choices, dialogs
from lifemusic.window.bindings import BINDINGS
from lifemusic.window.connections_dialog import TIP, ConnectionsDialog
from lifemusic.window.form import LEFT, RIGHT, ROW, TALL, ButtonSpec, Form, action_face, tip
from lifemusic.window.shell import Shell
from lifemusic.window.widget_group import WidgetGroup
from lifemusic.window.widgets import Button, Entry, Face

_TABS = {
    "Piece": "Style, mood, length, tempo, meter, key and chords",
    "Voice": "A voice's pitches and sound",
    "Strip": "Its strip and rhythm",
    "Mix": "Its level, pan and reverb; the volume, output, input and clock",
    "World": "The rule that the cells follow, and what keeps them going",
}


class Panel:
    def __init__(self, shell: Shell) -> None:
        self.tab = "Piece"
        self._shell = shell
        self._pages: dict[str, WidgetGroup] = {}

    @property
    def group(self) -> WidgetGroup:
        if self.tab not in self._pages:
            page = Form(self._shell)
            page.buttons(map(self._tab, _TABS), len(_TABS))
            if self.tab == "Piece":
                _piece(page)
            elif self.tab == "World":
                _world(page)
            else:
                _voice(page, self.tab)
            if self.tab == "Mix":
                _output(page)
            self._pages[self.tab] = page.group
        return self._pages[self.tab]

    def _tab(self, name: str) -> ButtonSpec:
        action = partial(setattr, self, "tab", name)
        return lambda: Face(name, lit=self.tab == name), action, _TABS[name]


def _on_page(table: dict[str, Setting], name: str) -> list[Setting]:
    settings = (each for each in table.values() if each.page == name)
    return sorted(settings, key=lambda setting: not setting.first)


def _piece(page: Form) -> None:
    shell, studio = page.shell, page.shell.studio

    def style(name: str) -> ButtonSpec:
        return (
            lambda: Face(name.title(), lit=studio.settings.style == name),
            partial(shell.perform, "style", name),
            tip(STYLES[name].about, "next_style"),
        )

    page.y += 8
    page.buttons(map(style, STYLES), tall=22)
    page.y += 8
    for label, get, choose, action in (
        ("Mood", choices.mood, choices.choose_mood, "mood"),
        ("Length", choices.length, choices.choose_length, "seconds"),
    ):
        text = ACTIONS[action].help
        page.menu(label, partial(get, shell), partial(choose, shell), text, f"/{action}")
    page.settings([*_on_page(PIECE_SETTINGS, "Piece"), VOICE_SETTINGS["last_column"]])


def _output(page: Form) -> None:
    shell, studio = page.shell, page.shell.studio
    page.y += 8
    page.group.label("All voices", (LEFT, page.y, RIGHT - LEFT, TALL), palette.HEADING, bold=13)
    page.y += ROW
    page.number(
        "Volume",
        (0, 100, 1),
        lambda: round(100 * studio.player.volume),
        lambda percent, _: shell.perform("master_volume", percent / 100),
        tip(ACTIONS["master_volume"].help, "nudge_master_volume"),
        "/master_volume",
    )
    output = BINDINGS["output"]
    page.menu(
        "Output", lambda: studio.connections.output_name, partial(output.run, shell), output.tip
    )
    page.buttons([(Face("Input, clock and routes…"), partial(ConnectionsDialog, shell), TIP)])


def _world(page: Form) -> None:
    shell, studio, document = page.shell, page.shell.studio, page.shell.studio.document
    rule = BINDINGS["rule"]

    def wrap(text: str) -> None:
        shell.perform("wrap", None if text.strip().lower() in ("", "off") else parse_wrap(text))

    page.y += 8
    choose = partial(rule.run, shell)
    page.menu("Rule", lambda: universe_of(document.world).rule.name, choose, rule.tip, "/rule")
    Entry(
        page.group,
        page.row("Wrap"),
        lambda: "{}x{}".format(*document.world.wrap) if document.world.wrap else "",
        wrap,
        tip(ACTIONS["wrap"].help, "toggle_wrap"),
        "off, or like 40x15",
    )
    page.number(
        "Diameter",
        (0, 100, 1),
        lambda: studio.cells.diameter,
        lambda diameter, _: shell.perform("diameter", int(diameter)),
        tip(ACTIONS["diameter"].help, "wider", "narrower"),
        "/diameter",
    )
    hold = partial(action_face, shell, "hold", "Hold"), partial(shell.perform, "hold")
    page.settings(_on_page(PIECE_SETTINGS, "World"), (*hold, ACTIONS["hold"].help))


def _voice(page: Form, name: str) -> None:
    shell, studio, document = page.shell, page.shell.studio, page.shell.studio.document

    def names() -> list[str]:
        return [f"{voice.index + 1}  {voice.name}" for voice in resolved_voices(document.piece)]

    def choose() -> None:
        items = [(text, partial(shell.perform, "voice", i)) for i, text in enumerate(names())]
        dialogs.menu(shell, items, names()[document.voice.index])

    page.y += 8
    Button(
        page.group,
        (LEFT, page.y, RIGHT - LEFT - 62, TALL),
        lambda: Face(names()[document.voice.index], menu=True),
        choose,
        tip(ACTIONS["voice"].help, "next_voice"),
    )
    for action, icon, x in (
        ("remove_voice", "minus", RIGHT - 59),
        ("add_voice", "plus", RIGHT - 28),
    ):
        face, run = partial(action_face, shell, action, "", icon), partial(shell.perform, action)
        Button(page.group, (x, page.y, TALL, TALL), face, run, ACTIONS[action].help)
    page.y += ROW + 8
    if name == "Strip":
        Entry(
            page.group,
            page.row("Corner"),
            lambda: "{}, {}".format(*document.voice.strip),
            lambda text: studio.settings.set_voice(
                **dict(zip("xy", parse_point(text), strict=True))
            ),
            "The x and y of the strip's lower-left corner",
        )
    page.settings(_on_page(VOICE_SETTINGS, name))
