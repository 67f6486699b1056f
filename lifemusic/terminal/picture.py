"""One frame of the terminal view."""

from itertools import groupby

from rich.text import Text

from lifemusic.graphics import palette
from lifemusic.life.geometry import Rect
from lifemusic.music.clip import Clip
from lifemusic.music.step import Step
from lifemusic.terminal.lines import chord_name, title
from lifemusic.text import printable

_LABEL = 8
_TEXT_ROWS = 3

# Each kind of cell has a colour, and a glyph of its own so that the view also reads without colour.
# The glyphs are narrow and wide in ASCII, and then narrow and wide in Unicode.
_BARE = palette.LINE, (" ", "  ", " ", "  ")
_STRIP = palette.FAINT, (".", ". ", "·", "· ")
_PLAYHEAD = palette.ACCENT, ("|", "| ", "│", "│ ")
_UNHEARD = palette.FAINT, ("+", "++", "░", "░░")
_OLD = palette.OLD, ("o", "[]", "▓", "▓▓")
_NEWBORN = palette.NEWBORN, ("o", "[]", "▓", "▓▓")
_SOUNDING = palette.ACCENT, ("#", "##", "█", "██")


def _style(colour: palette.Colour) -> str:
    return "rgb({},{},{})".format(*colour)


def _start(first: int, length: int, room: int, focus: int) -> int:
    """Return where a view starts: centred on a span if that fits, or on its page with the focus."""
    return first - (room - length) // 2 if length <= room else first + focus // room * room


def picture(
    clip: Clip, step: Step | None, status: str, size: tuple[int, int], unicode: bool
) -> Text:
    voice, strip = clip.parts[0].voice, clip.parts[0].strip
    room, height = max(size[0] - _LABEL, 2), max(size[1] - _TEXT_ROWS, 1)
    wide = 2 if 2 * strip.width <= room else 1
    column, width = step.playhead.column if step else 0, room // wide
    left = _start(strip.x, strip.width, width, column)
    view = Rect(left, strip.y - (height - strip.height) // 2, width, height)
    alive, born = (grid.tolist() for grid in clip.state.cells(view))
    keys = voice.row_pitches(clip.context, step.tick if step else clip.state.tick)

    def kind(x: int, y: int) -> tuple[palette.Colour, tuple[str, ...]]:
        live, new = alive[y - view.y][x - view.x], born[y - view.y][x - view.x]
        if not strip.holds(x, y):
            return _UNHEARD if live else _BARE
        if step and x - strip.x == column:
            return _SOUNDING if y - strip.y in step.rows else _OLD if live else _PLAYHEAD
        return _NEWBORN if new else _OLD if live else _STRIP

    text = Text(no_wrap=True, overflow="crop", end="")
    text.append(title(clip) + "\n", "bold")
    for y in range(view.top, view.y - 1, -1):
        row = y - strip.y
        name = voice.note_name(keys[row]) if 0 <= row < strip.height else ""
        text.append(
            f"{name:>{_LABEL - 1}} ", _style(palette.ACCENT) if step and row in step.rows else ""
        )
        for (colour, glyphs), run in groupby(kind(x, y) for x in range(view.x, view.right + 1)):
            text.append(glyphs[2 * unicode + wide - 1] * len(list(run)), _style(colour))
        text.append("\n")
    text.append(chord_name(step.chord, voice) if step else "", _style(palette.ACCENT))
    text.append(f"\n{printable(status)}")
    return text
