"""The window that a newcomer meets: the strip, a few buttons, and the cards of a song."""

from functools import partial

import pygame

from lifemusic.graphics import palette
from lifemusic.graphics.grid import sounding_voices
from lifemusic.graphics.text import place, rendered_text, shortened
from lifemusic.piece.voice import voice_name
from lifemusic.playback.lookahead import Mode
from lifemusic.studio.actions import ACTIONS
from lifemusic.window import cards, choices, toolbars
from lifemusic.window.cards import Cards
from lifemusic.window.form import action_face, tip
from lifemusic.window.layout import HINT_HEIGHT, Layout
from lifemusic.window.shell import Shell
from lifemusic.window.toolbars import GAP, Toolbar, width_of
from lifemusic.window.widget_group import WidgetGroup
from lifemusic.window.widgets import Face, Readout, Slider

_ROW, _TALL, _MUTES, _MARGIN = 52, 36, 32, 8
_WIDEST_MUTE, _STATUS = 130, 180


def _bar(shell: Shell, x: int = _MARGIN) -> Toolbar:
    return Toolbar(shell, 1000, _ROW, x, _TALL)


def _play_or_pause(shell: Shell, bar: Toolbar) -> None:
    studio = shell.studio

    def pauses() -> bool:
        return studio.transport.paused or studio.mode not in (None, Mode.ONCE)

    def face() -> Face:
        if pauses() and not studio.transport.paused:
            return Face("Pause", "pause", lit=True)
        text, picture = ("Play song", "play") if studio.document.section else ("Play on", "on")
        return Face(text, picture, is_next=shell.next_step == "play_on")

    def run() -> None:
        if studio.mode is Mode.ONCE and not pauses():
            shell.perform("stop")
        shell.perform("pause" if pauses() else "play_on")

    text = "Play one generation after another, or the song. Click it again to pause"
    button = bar.button(width_of("Play song", "on"), face, run, tip(text, "play_on", "pause"))
    button.set_address("/play_on")


def _back_to_start(shell: Shell, bar: Toolbar) -> None:
    def face() -> Face:
        has_start = shell.studio.document.section or ACTIONS["restart"].enabled(shell.studio)
        return Face(icon="restart", enabled=bool(has_start))

    def run() -> None:
        if shell.studio.document.section:
            shell.perform("seek", 0, 0)
        else:
            shell.perform("restart")

    bar.button(
        _TALL, face, run, "Back to the start: of the song, or to the cells as they were drawn"
    )


def _tempo(shell: Shell, bar: Toolbar) -> None:
    """Add the tempo. Over a song it is the master tempo, which keeps each section's difference."""
    studio, document = shell.studio, shell.studio.document

    def get() -> float:
        return round(studio.performance.as_played(document.piece.bpm))

    def put(bpm: float, gesture: object) -> None:
        if document.section:
            shell.perform("master_tempo", bpm / round(document.piece.bpm))
        else:
            studio.settings.set_piece(gesture, bpm=bpm)

    bar.x += 6
    Readout(bar.group, bar.room(70), lambda: f"Tempo {get():g}", "", palette.TEXT)
    text = tip("Slower or faster, in beats a minute", "nudge_bpm")
    slider = Slider(bar.group, bar.room(96), (40, 240, 1), get, put, text)
    slider.set_address(lambda: "/master_tempo" if document.section else "/bpm")


def _top(shell: Shell) -> WidgetGroup:
    bar = _bar(shell)
    bar.binding("play", ACTIONS["play"].help)
    _play_or_pause(shell, bar)
    _back_to_start(shell, bar)
    bar.bindings("|")
    text = tip("The style: which instruments play, and how", "next_style")
    bar.menu(136, "Style: ", choices.style, choices.choose_style, text)
    _tempo(shell, bar)
    return bar.fitted()


def _tools(shell: Shell, on_section: bool, has_song: bool) -> WidgetGroup:
    bar = _bar(shell)
    if on_section:
        toolbars.sketch_button(shell, bar)
        bar.bindings("clear")
    else:
        bar.bindings("stamp fill clear")
    if has_song:
        bar.bindings("|")
        bar.menu(118, "Mood: ", choices.mood, choices.choose_mood, ACTIONS["mood"].help, "/mood")
        text = ACTIONS["seconds"].help
        bar.menu(152, "Length: ", choices.length, choices.choose_length, text, "/seconds")
        toolbars.takes_menu(shell, bar)
    if on_section:
        bar.bindings("| new_take")
        bar.binding("loop_section", "Loop")
    return bar.fitted()


def _fitted(shell: Shell, names: str) -> WidgetGroup:
    bar = _bar(shell, 0)
    bar.bindings(names)
    bar.x += _MARGIN - 2 * GAP
    return bar.fitted()


def _mutes(shell: Shell, count: int, width: int) -> WidgetGroup:
    bar, studio = Toolbar(shell, width, _MUTES, _MARGIN), shell.studio
    keep = width_of("Keep mix", "")
    each = min((width - 2 * _MARGIN - keep) // count - GAP, _WIDEST_MUTE)

    def face(index: int) -> Face | None:
        if index >= len(voices := studio.document.piece.voices):
            return None
        is_muted = studio.mixer.is_muted(index)
        ink = palette.FAINT if is_muted else palette.of_voice(index)
        return Face(
            voice_name(voices[index]), "muted" if is_muted else "speaker", left=True, ink=ink
        )

    for index in range(count):
        run = partial(shell.perform, "toggle_mute", index)
        button = bar.button(each, partial(face, index), run, "Silence this voice, or bring it back")
        button.set_address(partial(studio.mixer.address, index, "mute"))

    def keep_face() -> Face | None:
        return None if studio.performance.neutral else action_face(shell, "keep_mix", "Keep mix")

    bar.button(keep, keep_face, partial(shell.perform, "keep_mix"), ACTIONS["keep_mix"].help)
    return bar.group


class SimpleLayout(Layout):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._top, self._corner = _top(shell), _fitted(shell, "undo share menu")
        self._make, self._cards = _fitted(shell, "compose"), Cards(shell)
        self._tools: dict[tuple[bool, bool], WidgetGroup] = {}
        self._mutes: tuple[tuple[int, int], WidgetGroup] | None = None

    def depends_on(self) -> tuple[bool, bool, int]:
        document = self.shell.studio.document
        return bool(document.section), self.has_song, len(document.piece.voices)

    def lay_out(self, width: int, height: int) -> pygame.Rect:
        px, (on_section, has_song, count) = self.px, self.depends_on()
        if (on_section, has_song) not in self._tools:
            self._tools[on_section, has_song] = _tools(self.shell, on_section, has_song)
        tools, self.cards = self._tools[on_section, has_song], self._cards if has_song else None
        self._corner.rect.right = self._make.rect.right = width
        self.groups = [self._top, self._corner]
        bottom = tools.rect.y = self._make.rect.y = height - px(_ROW)
        if has_song:
            bottom -= px(cards.HEIGHT - 6)
            self._cards.rect = pygame.Rect(0, bottom, width, px(cards.HEIGHT))
        if count > 1:
            shape = count, int(width / self.shell.screen.density)
            if not self._mutes or self._mutes[0] != shape:
                self._mutes = shape, _mutes(self.shell, *shape)
            bottom = self._mutes[1].rect.y = bottom - px(_MUTES)
            self.groups.append(self._mutes[1])
        self.groups += [tools, self._make]
        bottom -= px(HINT_HEIGHT)
        self.hint_line = pygame.Rect(0, bottom, width - px(_STATUS), px(HINT_HEIGHT))
        return pygame.Rect(0, px(_ROW), width, self.hint_line.y - px(_ROW))

    def draw(self, surface: pygame.Surface) -> None:
        studio, px = self.shell.studio, self.px
        text = f"Generation {studio.document.world.generation:,}"
        text += f"  ·  song {studio.song.minutes}" if self.has_song else ""
        words = rendered_text(shortened(text, px(12), px(_STATUS - _MARGIN)), px(12), palette.QUIET)
        place(surface, words, midright=(surface.width - px(_MARGIN), self.hint_line.centery))

    def draw_over(self, surface: pygame.Surface) -> None:
        """Underline each voice while it sounds."""
        transport = self.shell.studio.transport
        if not (self._mutes and self._mutes[1] in self.groups and transport.position):
            return
        buttons = self._mutes[1].widgets[:-1]
        for index in sounding_voices(transport.position.clip, transport.position.tick):
            for button in buttons[index : index + 1]:
                box = button.box.inflate(-self.px(10), 0)
                line = box.x, box.bottom - self.px(3), box.width, self.px(3)
                surface.fill(palette.of_voice(index), line)
