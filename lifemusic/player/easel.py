"""The Studio's commands that change cells."""

import queue
import secrets
from collections.abc import Callable, Iterable
from dataclasses import replace

from lifemusic import limits
from lifemusic.life import soup
from lifemusic.life.geometry import Cell, Rect
from lifemusic.life.layout import Layout, tiles_of
from lifemusic.life.rule import Rule
from lifemusic.life.tiles import EMPTY, Tiles
from lifemusic.life.world import Progress, layout_of, world_of
from lifemusic.music import messages, theme
from lifemusic.music.part import Note
from lifemusic.music.passage import step_at
from lifemusic.player.studio import Studio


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


def turned(layout: Layout, flip: bool = False) -> Layout:
    """Return a pattern a quarter turn clockwise, or mirrored left to right."""
    limits.check_listed(layout.body.population, "a pattern this large cannot be turned")
    batches = layout.at(0, 0).placed().cells()
    parts = [Tiles.from_cells(-x, y) if flip else Tiles.from_cells(y, -x) for x, y in batches]
    return Layout(Tiles.union(parts)).at(0, 0)


class Easel:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self.diameter = soup.DEFAULT_DIAMETER
        self._stroke: tuple[object, Cell, bool, bool] | None = None
        self._keys_down: set[int] = set()
        self._typed = 0  # The column that a keyboard plants in while nothing plays.

    @property
    def _layout(self) -> Layout:
        return layout_of(self._studio.world)

    def _put(self, layout: Layout, gesture: object = None) -> None:
        self._studio.document.edit(world_of(layout, self._studio.world.generation), gesture)
        self._studio.changed()

    def _put_later(self, change: Callable[[Layout], Layout], title: str) -> None:
        """Make a change that may be slow on the engine's thread."""
        studio, before = self._studio, self._layout

        def arrive(layout: Layout) -> None:
            if self._layout is before or studio.evolving or studio.mode:
                self._put(layout)
            else:  # Another change came first.
                self._put_later(change, title)

        studio.engine.submit(lambda _: change(before), arrive, title)

    def press(self, cell: Cell, pin: bool = False, alive: bool | None = None) -> None:
        """Begin a stroke. It draws if its first cell is dead and else erases, or pins and frees."""
        if alive is None:
            x, y = cell
            if wrap := self._layout.rule.wrap:
                x, y = x % wrap[0], y % wrap[1]
            alive = (
                not (self._layout.holding() if pin else self._layout).grid(Rect(x, y, 1, 1)).any()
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
        change = self._layout.pinned if pin else self._layout.edited
        tiles = tiles_of(cells)
        self._put(change(tiles, EMPTY) if alive else change(EMPTY, tiles), gesture)
        if alive and not self._studio.mode:
            self.sound(cells[-1:])

    def sound(self, cells: Iterable[Cell]) -> None:
        """Sound the cells that lie in the strip of the voice on show."""
        staff, cue = self._studio.staff, self._studio.cue
        strip, heard = staff.strip.moved(*cue.shift), self._studio.transport.position
        for x, y in cells:
            if strip.holds(x, y) and staff.voice.volume:
                pitch = staff.keyboard(int(heard.tick) if heard else cue.tick)[y - strip.y]
                note = Note(0, 0, staff.channel, pitch, staff.voice.volume, staff.program, 0)
                self._studio.rig.player.audition(note)

    def clear(self) -> None:
        self._put(Layout(rule=self._layout.rule))

    def set_diameter(self, diameter: int) -> None:
        self.diameter = limits.DIAMETER.clamp(diameter)

    def fill(self, seed: int | None = None) -> None:
        """Replace what lies within the diameter with random cells."""
        square = soup.square(self.diameter)
        chosen = secrets.randbelow(10**6) if seed is None else seed

        def filled(layout: Layout) -> Layout:
            cells = soup.soup(square, chosen)
            if wrap := layout.rule.wrap:  # Folding a large square would leave no cell dead.
                side = min(square.width, wrap[0]), min(square.height, wrap[1])
                cells = soup.soup(Rect(-(side[0] // 2), -(side[1] // 2), *side), chosen)
            return layout.edited(cells, Tiles.filling(square))

        self._put_later(filled, "Filling")

    def stamp(self, pattern: Layout, corner: Cell) -> None:
        """Add a pattern's cells, with their lower-left corner at a cell."""
        self._put_later(lambda layout: layout.edited(pattern.at(*corner).placed()), "Stamping")

    def set_rule(self, rule: Rule) -> None:
        if rule != self._layout.rule:
            self._put_later(lambda layout: layout.under(rule), "Changing the rule")

    def hold_or_free(self) -> None:
        """Hold the first strip's cells alive, or free all that are held."""
        studio, layout = self._studio, self._layout
        if layout.held.tile_count:
            self._put(replace(layout, held=EMPTY, period=None))
            return
        piece = replace(studio.piece, world=studio.world)

        def work(_: Progress) -> Layout:
            return layout_of(theme.held(piece).world)

        studio.engine.submit(work, self._put, "Holding")

    def plant(self) -> None:
        """Plant the keys that were played on the keyboard at the playhead.

        While nothing plays, each chord goes into the next column.
        """
        while True:
            try:
                message = self._studio.rig.keyboard.get_nowait()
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
        staff, heard = studio.staff, studio.transport.position
        column, tick = self._typed % staff.strip.width, studio.cue.tick
        if heard and studio.voice_index < len(heard.passage.parts):
            step = step_at(heard.passage.parts[studio.voice_index].steps, heard.tick)
            column, tick = step.playhead.column if step else 0, int(heard.tick)
        keys = staff.keyboard(tick)
        while not staff.drums and pitch < min(keys) - 1:
            pitch += 12
        while not staff.drums and pitch > max(keys) + 1:
            pitch -= 12
        row = min(range(len(keys)), key=lambda row: abs(keys[row] - pitch))
        strip = staff.strip.moved(*studio.cue.shift)
        cell = strip.x + column, strip.y + row
        self._put(self._layout.edited(tiles_of([cell])))
        self.sound([cell])
