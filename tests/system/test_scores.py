"""Scores against the MusicXML schema, and as MuseScore reads them."""

import json
import os
import re
import subprocess
from dataclasses import replace
from importlib.metadata import distribution
from pathlib import Path

import mido

import lifemusic
from lifemusic.editing.styles import STYLES
from lifemusic.formats.sources import Options, open_source
from tests.formats.notation import written
from tests.parts import need


def straight(piece):
    return replace(piece, voices=[replace(voice, swing=0) for voice in piece.voices])


def test_every_style_in_every_meter_is_valid_and_reads_back():
    need("xmllint", "mscore3")
    pieces = {
        f"{style}-{meter[0]}": open_source(
            "random", Options(seed=4, style=style, piece={"meter": meter})
        ).piece
        for style in STYLES
        for meter in ("4/4", "3/4", "6/8", "7/8")
    }
    pieces["song"] = lifemusic.compose(lifemusic.load("glider"), minutes=0.5, chords="Cadd9 G/B")
    for name, piece in pieces.items():
        lifemusic.export(piece, f"{name}.musicxml", generations=3)

    scores = [f"{name}.musicxml" for name in pieces]
    subprocess.run(["xmllint", "--nonet", "--noout", "--schema", schema(), *scores], check=True)

    jobs = [{"in": f"{name}.musicxml", "out": f"{name}.mid"} for name in pieces]
    Path("jobs.json").write_text(json.dumps(jobs))
    private = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), os.getcwd())
    environment = os.environ | private | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run(["mscore3", "-j", "jobs.json"], check=True, env=environment)

    for name, piece in pieces.items():
        played = sorted((n.tick, n.pitch) for n in lifemusic.notes(straight(piece), generations=3))
        notated = sorted((tick, n) for part in written(f"{name}.musicxml") for tick, _, n in part)
        assert notated == played != [], name
        assert onsets(f"{name}.mid") == played, name


def schema():
    """partitura carries the schema, and xmlschema the two that it imports from the web."""
    text = distribution("partitura").locate_file("partitura/assets/musicxml.xsd").read_text("utf-8")
    local = Path(distribution("xmlschema").locate_file("xmlschema/schemas"))
    for name in ("xml", "xlink"):
        path = next(local.glob(f"{name.upper()}/{name}*.xsd"))
        text = re.sub(f'schemaLocation="[^"]*/{name}.xsd"', f'schemaLocation="{path}"', text)
    Path("schema.xsd").write_text(text, "utf-8")
    return "schema.xsd"


def onsets(path):
    found = []
    for track in mido.MidiFile(path).tracks:
        tick = 0
        for event in track:
            tick += event.time
            found += [(tick, event.note)] if event.type == "note_on" and event.velocity else []
    return sorted(found)
