"""The menus that steer a song, which the simple window and the Studio share."""

from functools import partial

from lifemusic.composer.choices import CHOICES, MOODS
from lifemusic.editing.styles import STYLES
from lifemusic.studio.sketch import is_composed
from lifemusic.window import dialogs
from lifemusic.window.shell import Shell

_LENGTHS_S = (15, 30, 60, 90, 120, 180)


def style(shell: Shell) -> str:
    return (shell.studio.settings.style or "your own").title()


def choose_style(shell: Shell) -> None:
    """Offer the styles. A composed song is made again in the one that is chosen."""
    document = shell.studio.document
    of_song = is_composed(document.song) and document.section
    action = "song_style" if of_song else "style"
    names = [name for name in STYLES if not (of_song and name == "classic")]
    items = [(name.title(), partial(shell.perform, action, name)) for name in names]
    dialogs.menu(shell, items, style(shell))


def mood(shell: Shell) -> str:
    return shell.studio.compose.mood or "any"


def choose_mood(shell: Shell) -> None:
    items = [(each or "any", partial(shell.perform, "mood", each)) for each in (None, *MOODS)]
    dialogs.menu(shell, items, mood(shell))


def _length_text(seconds: float | None) -> str:
    return f"{seconds:g} seconds" if seconds else "any"


def length(shell: Shell) -> str:
    compose = shell.studio.compose
    if compose.loop:
        return f"{compose.seconds:g} s loop" if compose.seconds else "a loop"
    return _length_text(compose.seconds)


def choose_length(shell: Shell) -> None:
    def put(text: str) -> None:
        shell.perform("seconds", CHOICES["seconds"].parse(text))

    items: list[dialogs.MenuItem] = [
        (_length_text(each), partial(shell.perform, "seconds", each))
        for each in (None, *_LENGTHS_S)
    ]
    other = partial(dialogs.prompt, shell, "Length", "In seconds, from 5", "", put)
    compose = shell.studio.compose
    text = "with an ending" if compose.loop else "as a loop"
    items += [("other…", other), (text, partial(shell.perform, "as_loop", not compose.loop))]
    dialogs.menu(shell, items, _length_text(compose.seconds))


def take(shell: Shell) -> str:
    current = shell.studio.compose.takes.current
    return f"Take {current.number}" if current else "Takes"


def choose_take(shell: Shell) -> None:
    takes = shell.studio.compose.takes
    items = [(each.label, partial(shell.perform, "take", each.number)) for each in takes.all]
    dialogs.menu(shell, items[::-1], takes.current.label if takes.current else "")
