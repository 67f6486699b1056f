"""The edits that change cells."""

import secrets
from dataclasses import dataclass, replace

from lifemusic import limits
from lifemusic.editing.hold import held
from lifemusic.life import soup
from lifemusic.life.geometry import Cell, Rect
from lifemusic.life.rule import Rule
from lifemusic.life.tiles import EMPTY, Tiles
from lifemusic.life.universe import Universe, tiles_of
from lifemusic.life.world import universe_of, world_of
from lifemusic.music.note import Note
from lifemusic.playback.player import Player
from lifemusic.studio.document import Document
from lifemusic.studio.inbox import Edit, Inbox
from lifemusic.studio.shapes import line
from lifemusic.studio.transport import Transport


@dataclass(eq=False)
class _Stroke:
    """One drag of the pointer across the cells."""

    last: Cell
    pin: bool
    alive: bool | None
    """Whether it draws or erases. With None, its first cell decides when its turn comes."""


def _with_rule(universe: Universe, rule: Rule) -> Universe:
    return universe if rule == universe.rule else universe.under(rule)


class CellEditor:
    """Drawing, stamping, filling, holding and changing the rule, each as an `Edit`."""

    def __init__(
        self, document: Document, transport: Transport, inbox: Inbox, player: Player
    ) -> None:
        self._document, self._transport = document, transport
        self._inbox, self._player = inbox, player
        self.diameter = soup.DEFAULT_DIAMETER
        self._stroke: _Stroke | None = None

    def press(self, cell: Cell, pin: bool = False, alive: bool | None = None) -> None:
        """Begin a stroke. It draws if its first cell is dead and else erases, or pins and frees."""
        self._stroke = _Stroke(cell, pin, alive)
        self._mark(self._stroke, [cell])

    def drag(self, cell: Cell) -> None:
        if (stroke := self._stroke) and cell != stroke.last:
            start, stroke.last = stroke.last, cell
            self._mark(stroke, line(start, cell)[1:])

    def release(self) -> None:
        self._stroke = None

    def _mark(self, stroke: _Stroke, cells: list[Cell]) -> None:
        tiles = tiles_of(cells)

        def marked(universe: Universe) -> Universe:
            if stroke.alive is None:
                x, y = cells[0]
                if wrap := universe.rule.wrap:
                    x, y = x % wrap[0], y % wrap[1]
                layer = universe.holding() if stroke.pin else universe
                stroke.alive = not layer.grid(Rect(x, y, 1, 1)).any()
            if stroke.alive and not (self._transport.playing or self._transport.armed):
                self.audition(cells[-1])
            change = universe.pinned if stroke.pin else universe.edited
            return change(tiles, EMPTY) if stroke.alive else change(EMPTY, tiles)

        self._inbox.apply(Edit(marked, stroke))

    def audition(self, cell: Cell) -> None:
        """Sound a cell, if it lies in the selected voice's strip."""
        piece, state, voice = self._document.piece, self._document.state, self._document.voice
        strip, velocity = state.strip(voice), voice.settings.volume
        if strip.holds(*cell) and velocity:
            context = state.context(piece)
            pitch = voice.row_pitches(context, self._transport.tick)[cell[1] - strip.y]
            note = Note(0, 0, voice.channel, pitch, velocity, voice.program, voice.index)
            self._player.audition(note, voice, context)

    def clear(self) -> None:
        self._inbox.apply(Edit(lambda universe: Universe(rule=universe.rule), clears=True))

    def set_diameter(self, diameter: int) -> None:
        self.diameter = limits.DIAMETER.clamp(diameter)

    def fill(self, seed: int | None = None) -> None:
        """Replace what lies within the diameter with random cells."""
        square = soup.square(self.diameter)
        chosen = secrets.randbelow(10**6) if seed is None else seed

        def filled(universe: Universe) -> Universe:
            area = square
            if wrap := universe.rule.wrap:  # Folding a large square would leave no cell dead.
                width, height = min(square.width, wrap[0]), min(square.height, wrap[1])
                area = Rect(-(width // 2), -(height // 2), width, height)
            return universe.edited(soup.soup(area, chosen), Tiles.filling(square))

        self._inbox.apply(Edit(filled, slow="Filling"))

    def stamp(self, pattern: Universe, corner: Cell) -> None:
        """Add a pattern's cells, with their lower-left corner at a cell."""
        self._inbox.apply(
            Edit(lambda universe: universe.edited(pattern.at(*corner).placed()), slow="Stamping")
        )

    def set_rule(self, rule: Rule) -> None:
        """Change the rule. The torus stays as it is, unless the rule names one."""

        def ruled(universe: Universe) -> Universe:
            return _with_rule(universe, rule.wrapped(rule.wrap or universe.rule.wrap))

        self._inbox.apply(Edit(ruled, slow="Changing the rule"))

    def set_wrap(self, wrap: tuple[int, int] | None) -> None:
        self._inbox.apply(
            Edit(
                lambda universe: _with_rule(universe, universe.rule.wrapped(wrap)), slow="Wrapping"
            )
        )

    def toggle_wrap(self) -> None:
        """Make the world a torus the size of the selected voice's strip, or a plane again."""
        _, _, width, height = self._document.voice.strip
        self.set_wrap(None if self._document.world.wrap else (width, height))

    def hold_or_free(self) -> None:
        """Hold the first strip's cells alive, or free all that are held."""
        piece = self._document.piece

        def toggled(universe: Universe) -> Universe:
            if universe.held.tile_count:
                return replace(universe, held=EMPTY, period=None)
            return universe_of(held(replace(piece, world=world_of(universe))).world)

        self._inbox.apply(Edit(toggled, slow="Holding"))
