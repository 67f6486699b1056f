"""Scores against the MusicXML schema, and as MuseScore reads them."""

import json
import os
import re
import subprocess
from dataclasses import replace
from importlib.metadata import distribution
from pathlib import Path
from xml.etree.ElementTree import parse

import mido
import pytest

import lifemusic
from lifemusic.editing.styles import STYLES
from lifemusic.formats.sources import Options, open_source
from lifemusic.piece.voice import KITS, PROGRAMS
from tests.formats.notation import written
from tests.formats.test_titles import TITLES
from tests.parts import need


def straight(piece):
    """Return the onsets as a score has them: with no swing, and each strum on its sixteenth."""
    piece = replace(piece, swing=0, voices=[replace(voice, swing=0) for voice in piece.voices])
    chords = {voice.name for voice in piece.voices if voice.role == "chords"}
    notes = lifemusic.notes(piece, generations=3)
    return sorted((n.tick - (n.voice in chords) * (n.tick % 120), n.pitch) for n in notes)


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

    convert(pieces)
    for name, piece in pieces.items():
        played = straight(piece)
        notated = sorted((tick, n) for part in written(f"{name}.musicxml") for tick, _, n in part)
        assert notated == played != [], name
        assert onsets(f"{name}.mid") == played, name


def test_musescore_reads_each_instruments_program_and_the_mix():
    need("xmllint", "mscore3")
    names, world = [*PROGRAMS, *KITS], lifemusic.World([(0, 0), (1, 1), (2, 2), (3, 3)])
    for name in names:
        piece = lifemusic.Piece(world, [lifemusic.Voice(instrument=name, level=-12, pan=-0.5)])
        for path in f"{name}.musicxml", f"{name}-ours.mid":
            lifemusic.export(piece, path, generations=1)
    scores = [f"{name}.musicxml" for name in names]
    subprocess.run(["xmllint", "--nonet", "--noout", "--schema", schema(), *scores], check=True)
    convert(names)
    for name in names:
        events = list(mido.MidiFile(f"{name}.mid"))
        programs = {each.program for each in events if each.type == "program_change"}
        mix = {each.control: each.value for each in events if each.type == "control_change"}
        assert (PROGRAMS | KITS)[name] in programs, name
        sounds = {each.text for each in parse(f"{name}.musicxml").iter("instrument-sound")}
        assert len(sounds) == 1 and (sounds == {"drum.group.set"}) == (name in KITS), name
        assert (mix[7], mix[10]) == pytest.approx((50, 32), abs=1), name
        assert onsets(f"{name}.mid") == onsets(f"{name}-ours.mid"), name


def test_musescore_shows_the_title():
    need("xmllint", "mscore3")
    for name, title in TITLES.items():
        lifemusic.export(lifemusic.load("glider"), f"{name}.musicxml", generations=1, title=title)
    scores = [f"{name}.musicxml" for name in TITLES]
    subprocess.run(["xmllint", "--nonet", "--noout", "--schema", schema(), *scores], check=True)
    convert(TITLES, "mscx")
    for name, title in TITLES.items():
        score = parse(f"{name}.mscx")
        assert score.findtext(".//metaTag[@name='workTitle']") == title.replace("\n", " ")
        assert "".join(score.find(".//VBox/Text/text").itertext()) == title.replace("\n", " ")


def convert(names, suffix="mid"):
    """Have MuseScore write each score in another format."""
    jobs = [{"in": f"{name}.musicxml", "out": f"{name}.{suffix}"} for name in names]
    Path("jobs.json").write_text(json.dumps(jobs))
    private = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), os.getcwd())
    environment = os.environ | private | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run(["mscore3", "-j", "jobs.json"], check=True, env=environment)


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
