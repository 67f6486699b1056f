"""The worlds in a piece file: the piece's own, those of its sections, and its theme."""

import warnings
from collections.abc import Mapping
from typing import Any

from lifemusic import limits
from lifemusic.errors import InputError, LifeMusicWarning, check_keys, within
from lifemusic.formats import files, toml_text
from lifemusic.formats.patterns import macrocell, pattern_file, plaintext, runs
from lifemusic.formats.patterns.pattern import Pattern, lost_to_wrap
from lifemusic.life.rule import Rule, parse_rule
from lifemusic.life.universe import Universe
from lifemusic.life.world import World, universe_of, world_of
from lifemusic.values import pair

KEYS = ("rule", "wrap", "world", "held")

_LARGEST_DRAWN = 80  # A side, in cells.
_LARGEST_LISTED = 1_000_000


def read_world(table: Mapping[str, Any], outer: World | None = None) -> World:
    """Return a table's world. A section takes what it leaves out from `outer`, the piece's."""
    if not isinstance(spelling := table.get("rule", ""), str):
        raise InputError('rule must be text in quotes, such as "B3/S23"')
    cells, rule, _ = read_cells(table, "world")
    if outer:
        inherited = universe_of(outer)
        cells, rule = cells if "world" in table else inherited, inherited.rule
    if spelling:
        own = parse_rule(spelling)
        rule = own.wrapped(own.wrap or (outer.wrap if outer else None))
    if "wrap" in table:
        is_plane = outer and table["wrap"] is False
        rule = rule.wrapped(None if is_plane else pair(table["wrap"], "wrap"))
    held = read_cells(table, "held").cells
    limits.check_listed(held.body.population, "hold fewer cells")
    flat = cells.pinned(held.placed())
    world = flat.under(rule)
    for remark in lost_to_wrap(flat, world):
        warnings.warn(remark, LifeMusicWarning, 2)
    return world_of(world)


def read_cells(piece: Mapping[str, Any], key: str) -> Pattern:
    with within(f"[{key}]"):
        table = piece.get(key, {"cells": "."})
        check_keys(table, ("at", "cells"))
        if not isinstance(table.get("cells"), str):
            raise InputError('cells must be a pattern in quotes, such as "3o$2bo$bo!"')
        universe, rule, _ = pattern_file.read(files.plain_text(table["cells"].encode()))
        return Pattern(universe.at(*pair(table["at"], "at")) if "at" in table else universe, rule)


def rule_keys(rule: Rule, outer: Rule | None = None) -> dict[str, Any]:
    """Return the keys that give a rule. Those of a section give only what differs from `outer`."""
    if outer is None:
        return {"rule": rule.notation, "wrap": rule.wrap}
    return {
        "rule": None if rule.notation == outer.notation else rule.notation,
        "wrap": None if rule.wrap == outer.wrap else rule.wrap or False,
    }


def world_tables(world: World, prefix: str = "") -> list[str]:
    universe = universe_of(world)
    held = [cells_table(f"{prefix}held", universe.holding())] if universe.held.tile_count else []
    return [cells_table(f"{prefix}world", universe), *held]


def cells_table(name: str, cells: Universe) -> str:
    at = [limits.COORDINATE.check(each) for each in (cells.bounds or (0, 0))[:2]]
    drawing = _drawing(Universe(cells.body)).decode()
    return toml_text.table_text(f"[{name}]", {"at": at}) + f"cells = '''\n{drawing}'''\n"


def _drawing(universe: Universe) -> bytes:
    """Return cells in the most readable format that suits their size."""
    if max((universe.bounds or (0, 0, 0, 0))[2:]) <= _LARGEST_DRAWN:
        return plaintext.rows(universe)
    if universe.body.population <= _LARGEST_LISTED and universe.body.tile_count <= 100_000:
        return runs.encode(universe.body) + b"!\n"
    return macrocell.write(universe)
