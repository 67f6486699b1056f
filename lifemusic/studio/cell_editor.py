"""The Studio's commands that change cells."""

import queue
import secrets
from collections.abc import Callable, Iterable
from dataclasses import replace

from lifemusic import limits
from lifemusic.life import soup
from lifemusic.life.geometry import Cell, Rect
from lifemusic.life.rule import Rule
from lifemusic.life.tiles import EMPTY, Tiles
from lifemusic.life.universe import Universe, tiles_of
from lifemusic.life.world import Progress, universe_of, world_of
from lifemusic.midi import messages
from lifemusic.music import theme
from lifemusic.music.clip import step_at
from lifemusic.music.part import Note
from lifemusic.studio.studio import Studio


def line(start: Cell, end: Cell) -> list[Cell]:
    """Return the cells from one to another, with no gaps."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    steps = max(abs(dx), abs(dy), 1)
    return [
        (
            start[0] + (2 * i * dx + steps) // (2 * steps),
            start[1] + (2 * i * dy + steps) // (2 * steps),
        )
        for i in range(steps + 1)
    ]


def turned(universe: Universe, flip: bool = False) -> Universe:
    """Return a pattern a quarter turn clockwise, or mirrored left to right."""
    limits.check_listed(universe.body.population, "a pattern this large cannot be turned")
    batches = universe.at(0, 0).placed().cells()
    parts = [Tiles.from_cells(-x, y) if flip else Tiles.from_cells(y, -x) for x, y in batches]
    return Universe(Tiles.union(parts)).at(0, 0)


class CellEditor:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self.diameter = soup.DEFAULT_DIAMETER
        self._stroke: tuple[object, Cell, bool, bool] | None = None
        self._keys_down: set[int] = set()
        self._typed = 0  # The column that a keyboard plants in while nothing plays.

    @property
    def _universe(self) -> Universe:
        return universe_of(self._studio.world)

    def _put(self, universe: Universe, gesture: object = None) -> None:
        self._studio.document.edit(world_of(universe, self._studio.world.generation), gesture)
        self._studio.changed()

    def _put_later(self, change: Callable[[Universe], Universe], title: str) -> None:
        """Make a change that may be slow on the engine's thread."""
        studio, before = self._studio, self._universe

        def arrive(universe: Universe) -> None:
            if self._universe is before or studio.evolving or studio.mode:
                self._put(universe)
            else:  # Another change came first.
                self._put_later(change, title)

        studio.engine.submit(lambda _: change(before), arrive, title)

    def press(self, cell: Cell, pin: bool = False, alive: bool | None = None) -> None:
        """Begin a stroke. It draws if its first cell is dead and else erases, or pins and frees."""
        if alive is None:
            x, y = cell
            if wrap := self._universe.rule.wrap:
                x, y = x % wrap[0], y % wrap[1]
            alive = (
                not (self._universe.holding() if pin else self._universe)
                .grid(Rect(x, y, 1, 1))
                .any()
            )
        self._stroke = object(), cell, pin, alive
        self._mark([cell])

    def drag(self, cell: Cell) -> None:
        if self._stroke and cell != self._stroke[1]:
            gesture, start, pin, alive = self._stroke
            self._stroke = gesture, cell, pin, alive
            self._mark(line(start, cell)[1:])

    def release(self) -> None:
        self._stroke = None

    def _mark(self, cells: list[Cell]) -> None:
        assert self._stroke
        gesture, _, pin, alive = self._stroke
        change = self._universe.pinned if pin else self._universe.edited
        tiles = tiles_of(cells)
        self._put(change(tiles, EMPTY) if alive else change(EMPTY, tiles), gesture)
        if alive and not self._studio.mode:
            self.sound(cells[-1:])

    def sound(self, cells: Iterable[Cell]) -> None:
        """Sound the cells that lie in the strip of the voice on show."""
        resolved, state = self._studio.resolved, self._studio.state
        strip, heard = resolved.strip.moved(*state.shift), self._studio.transport.position
        for x, y in cells:
            if strip.holds(x, y) and resolved.voice.volume:
                pitch = resolved.row_pitches(int(heard.tick) if heard else state.tick)[y - strip.y]
                note = Note(
                    0, 0, resolved.channel, pitch, resolved.voice.volume, resolved.program, 0
                )
                self._studio.devices.player.audition(note)

    def clear(self) -> None:
        self._put(Universe(rule=self._universe.rule))

    def set_diameter(self, diameter: int) -> None:
        self.diameter = limits.DIAMETER.clamp(diameter)

    def fill(self, seed: int | None = None) -> None:
        """Replace what lies within the diameter with random cells."""
        square = soup.square(self.diameter)
        chosen = secrets.randbelow(10**6) if seed is None else seed

        def filled(universe: Universe) -> Universe:
            cells = soup.soup(square, chosen)
            if wrap := universe.rule.wrap:  # Folding a large square would leave no cell dead.
                side = min(square.width, wrap[0]), min(square.height, wrap[1])
                cells = soup.soup(Rect(-(side[0] // 2), -(side[1] // 2), *side), chosen)
            return universe.edited(cells, Tiles.filling(square))

        self._put_later(filled, "Filling")

    def stamp(self, pattern: Universe, corner: Cell) -> None:
        """Add a pattern's cells, with their lower-left corner at a cell."""
        self._put_later(lambda universe: universe.edited(pattern.at(*corner).placed()), "Stamping")

    def set_rule(self, rule: Rule) -> None:
        if rule != self._universe.rule:
            self._put_later(lambda universe: universe.under(rule), "Changing the rule")

    def hold_or_free(self) -> None:
        """Hold the first strip's cells alive, or free all that are held."""
        studio, universe = self._studio, self._universe
        if universe.held.tile_count:
            self._put(replace(universe, held=EMPTY, period=None))
            return
        piece = replace(studio.piece, world=studio.world)

        def work(_: Progress) -> Universe:
            return universe_of(theme.held(piece).world)

        studio.engine.submit(work, self._put, "Holding")

    def plant(self) -> None:
        """Plant the keys that were played on the keyboard at the playhead.

        While nothing plays, each chord goes into the next column.
        """
        while True:
            try:
                message = self._studio.devices.keyboard.get_nowait()
            except queue.Empty:
                return
            if messages.kind(message) == messages.NOTE_ON:
                self._keys_down.add(message[1])
                self._plant(message[1])
            elif message[1] in self._keys_down:
                self._keys_down.remove(message[1])
                self._typed += not self._keys_down and not self._studio.mode

    def _plant(self, pitch: int) -> None:
        studio = self._studio
        resolved, heard = studio.resolved, studio.transport.position
        column, tick = self._typed % resolved.strip.width, studio.state.tick
        if heard and studio.voice_index < len(heard.clip.parts):
            step = step_at(heard.clip.parts[studio.voice_index].steps, heard.tick)
            column, tick = step.playhead.column if step else 0, int(heard.tick)
        keys = resolved.row_pitches(tick)
        while not resolved.drums and pitch < min(keys) - 1:
            pitch += 12
        while not resolved.drums and pitch > max(keys) + 1:
            pitch -= 12
        row = min(range(len(keys)), key=lambda row: abs(keys[row] - pitch))
        strip = resolved.strip.moved(*studio.state.shift)
        cell = strip.x + column, strip.y + row
        self._put(self._universe.edited(tiles_of([cell])))
        self.sound([cell])
