"""The one line of help that is on show: a notice, what is pointed at, or what to try next."""

from collections.abc import Iterable
from typing import NamedTuple

from lifemusic.errors import InputError
from lifemusic.graphics import palette
from lifemusic.piece.section_titles import section_title
from lifemusic.runtime import compiling
from lifemusic.window import learn
from lifemusic.window.cell_cursor import CellCursor
from lifemusic.window.shell import Shell
from lifemusic.window.widget_group import WidgetGroup
from lifemusic.window.widgets import Entry

_NOTICE_S, _ERROR_S = 7, 14


class Hint(NamedTuple):
    text: str = ""
    ink: palette.Colour = palette.TEXT
    fraction: float | None = None
    """How far a wait has got."""


def notice(shell: Shell) -> Hint | None:
    """Return the notice that is current, or else what is wrong with a port."""
    studio = shell.studio
    text, error, time_s = studio.notices.latest
    if text and studio.now() < time_s + (_ERROR_S if error else _NOTICE_S):
        return Hint(text, palette.ERROR if error else palette.TEXT)
    if (fraction := compiling.progress()) is not None:
        text = "Getting the instruments ready. This happens only the first time"
        return Hint(text, fraction=round(fraction, 2))
    return Hint(studio.connections.problem, palette.ERROR) if studio.connections.problem else None


def as_typed(groups: Iterable[WidgetGroup]) -> Hint | None:
    """Return how the field that is being typed in would be read, if it can say."""
    for field in (group.focused for group in groups):
        if isinstance(field, Entry) and field.understood and field.text.strip():
            try:
                return Hint(field.understood(field.text), palette.ACCENT)
            except InputError as error:
                return Hint(str(error), palette.ERROR)
    return None


def _awaited(shell: Shell) -> str:
    """Return what the window or the music is waiting for."""
    studio, place = shell.studio, shell.studio.launcher.place
    if place is not None and place < len(studio.song.entries):
        return f"Next: {section_title(studio.document.song, studio.song.entries[place])}"
    if waiting := studio.launcher.waiting:
        return f"At the next bar: {waiting}"
    if studio.mode and studio.transport.waiting:
        return studio.player.clock.waiting_for
    return learn.hint(shell)


def _tool(shell: Shell) -> str:
    if shell.grid.stamp:
        return "Click to stamp. Z rotates and X flips. Esc, or Stamp again, puts it down"
    if shell.pointer.painting:
        return "Move the pointer to paint. P or a double click stops"
    if shell.pointer.pinning:
        return "Click to pin a cell, which then never dies, or to free it. K stops"
    if isinstance(shell.focus.current, CellCursor):
        return (
            "Arrows move, Enter clicks, and Shift with an arrow drags. Tab goes on, and Esc leaves"
        )
    if shell.studio.step_input.recording:
        return "Recording: what you play on a MIDI keyboard is written into the section"
    if shell.studio.mixer.has_solo and not (shell.preferences.studio or shell.on_stage):
        return "A solo is on, so the other voices are silent. End it in the Studio (V)"
    return ""


class Hints:
    """What a newcomer has done so far, and so what to suggest."""

    def __init__(self, shell: Shell) -> None:
        self._shell, self._studio = shell, shell.studio
        self._done: set[str] = set()

    def _next_step(self) -> tuple[str, str]:
        """Return a suggestion, and the binding that it speaks of."""
        shell, document, done = self._shell, self._studio.document, self._done
        if self._studio.mode:
            done.add("play")
        done.add(shell.pointer.last_edit)
        if self._studio.workers.exports.jobs:
            done.add("share")
        if not (document.world.population or document.section):
            return (
                "Draw a line across the grid. Time runs to the right, and up is higher in pitch",
                "",
            )
        if document.on_drawing:
            return (
                "Change your drawing and press Make a song, or click a card to go back",
                "compose",
            )
        in_studio = shell.preferences.studio
        if "play" not in done and document.section:
            button, binding = ("Song", "play_song") if in_studio else ("Play song", "play_on")
            return f"Press {button}, or click a card to see that section's tune", binding
        if "play" not in done:
            button = "Play" if in_studio else "Play this generation"
            return f"Press {button} (M) to hear these notes, or draw your own", "play"
        if not document.song.form:
            if "cells" in done:
                return "Press Make a song, and your line becomes its tune", "compose"
            return (
                "Play on lets the notes change by themselves. Or press Clear, and draw a line",
                "",
            )
        if shell.pointer.edits_notes and shell.grid.pointed and "note" not in done:
            return "Drag a note to move it. Click to add one, or to remove one", ""
        if "share" not in done:
            return (
                "Click a card to go there, and New take for another tune. Then Share your song",
                "share",
            )
        return "", ""

    def current(self, tip: str) -> Hint:
        """Return what to show, given the tip of what is pointed at."""
        shell, latest = self._shell, notice(self._shell)
        suggestion, shell.next_step = self._next_step()
        if latest and latest.ink == palette.ERROR:
            return latest
        if awaited := _awaited(shell):
            return Hint(awaited, palette.ACCENT)
        if tip and not (latest and self._studio.notices.latest.time_s > shell.moved_s):
            return Hint(tip)
        return latest or Hint(_tool(shell) or ("" if shell.on_stage else suggestion))
