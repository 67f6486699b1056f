"""Knobs over JACK, and OSC from liblo's tools.

LIFEMUSIC_KNOB_SECONDS=60 turns the knobs for a minute.
"""

import os
import random
import shlex
import subprocess
import time
from itertools import pairwise
from pathlib import Path

import lifemusic
from lifemusic.control import map_file
from lifemusic.control.addresses import CONTROLS
from lifemusic.control.remote import Remote
from lifemusic.midi import messages
from lifemusic.playback.devices import DeviceConfig, Devices
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.outputs.output import OutputSpec
from lifemusic.playback.outputs.port import Port
from lifemusic.runtime.scheduler import Scheduler
from lifemusic.studio.studio import Studio
from tests.control.test_knobs import mapped
from tests.control.test_learning import low_first, nrpn
from tests.control.test_osc import free_port
from tests.helpers import left_on, midi_notes, struck
from tests.parts import LIFEMUSIC, missing, need, output_of, running, until
from tests.studio.stage import SONG

_TURNED = "gate octave rows step scale root instrument channel volume mute solo tie direction role"
KNOBS = ["/swing", "/key", "/meter", "/bpm"]
KNOBS += [f"/voice/{n}/{key}" for n in (1, 2, 3, 4) for key in _TURNED.split()]


def test_play_follows_a_map_and_oscsend(ear, master):
    need("oscsend")
    Path("map.toml").write_text('[[control]]\naddress = "/voice/1/volume"\ncc = 7\n')
    port = free_port()
    line = f"play pulsar --bpm 600 --port ear --midi-in daw --map map.toml --osc {port}"
    with running(*LIFEMUSIC, *line.split(), stderr=subprocess.PIPE, text=True) as process:
        until(lambda: struck(ear.messages))
        for value in (100, 70, 33):
            master.send_message([0xB0, 7, value])
        until(lambda: struck(ear.messages)[-1][2] == 33)
        for message in ("/quit", "/quit", "/bpm f nan", "/stop", "/voice/1/channel f 5", "/play"):
            output_of("oscsend", "127.0.0.1", port, *message.split())
        until(lambda: struck(ear.messages)[-1][0] == 5)
        said = ""
        while "not nan" not in said:  # One mistake is reported a frame, and this is the last.
            said += next(process.stderr)
        process.terminate()
        said += process.stderr.read()
    assert (said.count("no address '/quit'"), said.count("not nan")) == (1, 1)
    until(lambda: not left_on(ear.messages))


def test_play_follows_an_nrpn_and_a_pad_stops_a_flood(ear, master):
    mapped(
        'address = "/voice/1/volume"; nrpn = 300',
        'address = "/nudge_bpm"; cc = 1; mode = "17/15"',
        'address = "/stop"; note = 36',
    )
    line = "play pulsar --bpm 600 --port ear --midi-in daw --map map.toml"
    with running(*LIFEMUSIC, *line.split()):
        until(lambda: struck(ear.messages))
        for value in (16383, 0, 33 * 129):
            for pair in nrpn(value, halves=low_first):
                master.send_message([0xB0, *pair])
        until(lambda: struck(ear.messages)[-1][2] == 33)
        for value in (17, 15) * 100:
            master.send_message([0xB0, 1, value])
        master.send_message([0x90, 36, 90])
        until(lambda: messages.all_notes_off(1) in ear.messages and not left_on(ear.messages))


def test_oscdump_gets_the_answers():
    need("oscsend", "oscdump", "unshare", "ip")
    if subprocess.run(["unshare", "-rn", "ip", "link", "set", "lo", "up"]).returncode:
        missing("a private network namespace, as oscdump listens on every interface")
    script = f"""
        ip link set lo up
        oscdump -L 9001 > dump & dump=$!
        {shlex.join(LIFEMUSIC)} play pulsar --silent --osc 9000 > /dev/null & play=$!
        trap 'kill $dump $play; wait' EXIT
        ask() {{
            for _ in $(seq 600); do
                grep -q "$1" dump && return
                oscsend 127.0.0.1 9000 $2; sleep 0.1
            done
            exit 1
        }}
        ask '/bpm f 120' '/reply i 9001'
        ask '/bpm f 96' '/bpm i 96'
        ask '/key s "D minor"' '/key s Dm'
    """
    subprocess.run(["unshare", "-rn", "sh", "-c", script], check=True)
    assert "/voice/1/mute i 0" in Path("dump").read_text()


def test_random_knobs_leave_no_note_on_lose_no_edit_and_the_take_is_what_was_sent(ear, master):
    lines = (f'[[control]]\naddress = "{each}"\ncc = {n}\n' for n, each in enumerate(KNOBS))
    Path("map.toml").write_text("".join(lines).replace('"/bpm"', '"/bpm"\nrange = [100, 400]'))
    spec = OutputSpec(Port, "ear")
    devices = Devices(DeviceConfig(spec, midi_in="daw"), spec.open(), Scheduler())
    studio = Studio(lifemusic.style("ensemble", lifemusic.load("pulsar")), devices)
    remote, chance = Remote(studio, map_file.load(Path("map.toml"))), random.Random(14)
    devices.on_control = remote.knobs.receive
    # Blocks lie far from the music and from each other, so each stays as it was drawn.
    drawn, last = set(), {}

    def wait(condition):
        def met():
            remote.update()
            assert not studio.notices.latest.error, studio.notices.latest.text
            return condition()

        until(met)

    def is_set(number):
        control = CONTROLS[KNOBS[number]]
        positions = control.positions(studio, (100, 400) if control.address == "/bpm" else None)
        return control.get(studio) == positions[round(last[number] * (len(positions) - 1) / 127)]

    try:
        studio.play(Mode.ON)
        wait(lambda: struck(ear.messages))
        end_s = time.monotonic() + float(os.environ.get("LIFEMUSIC_KNOB_SECONDS", 3))
        while time.monotonic() < end_s:
            number = chance.randrange(len(KNOBS))
            last[number] = chance.randrange(128)
            for value in (0, 127, last[number]):  # The whole way, so that it picks up.
                master.send_message([0xB0, number, value])
            if chance.random() < 0.2:
                block = {(-100 - len(drawn) + x, y) for x in (0, 1) for y in (-100, -99)}
                for cell in block:
                    remote.requests.send("/cell", [*cell, 1])
                drawn |= block
            wait(lambda: ear.messages)
            time.sleep(0.02)
        # A key or a meter rewrites some settings of the voices, so those are left out.
        own = [
            n for n in last if KNOBS[n].split("/")[-1] not in ("root", "scale", "octave", "step")
        ]
        wait(lambda: all(map(is_set, own)) and drawn <= set(studio.document.world.cells()))
        remote.requests.send("/stop", [])
        wait(lambda: studio.mode is None and not left_on(ear.messages))
    finally:
        studio.close()
    take = sorted(note[2:] for note in midi_notes(studio.player.capture.midi()))
    until(lambda: len(struck(ear.messages)) >= len(take))
    assert sorted(struck(ear.messages)) == take
    assert not left_on(ear.messages)
    print(f"{len(take)} notes, {len(drawn)} cells, {len(last)} knobs")


def test_a_song_is_performed_through_oscsend(ear):
    need("oscsend")
    lifemusic.save(SONG, "song.toml")
    written, port = Path("song.toml").read_bytes(), free_port()

    def send(*lines):
        for line in lines:
            output_of("oscsend", "127.0.0.1", port, *line.split())

    def until_more(count):
        before = len(struck(ear.messages))
        until(lambda: len(struck(ear.messages)) >= before + count)
        return struck(ear.messages)[before:]

    line = f"play song.toml --port ear --osc {port}"
    with running(*LIFEMUSIC, *line.split(), stdout=subprocess.PIPE, text=True) as process:
        until(lambda: struck(ear.messages))
        send("/loop_section i 1", "/master_tempo f 2", "/mixer/1/level f -6", "/mixer/2/mute i 1")
        send("/section s B")
        until(lambda: messages.control_change(1, 7, 60) in ear.messages)  # B's -3 dB, less 6.
        assert {channel for channel, _, _ in until_more(30)} == {1}
        send("/pause")
        until(lambda: messages.all_notes_off(1) in ear.messages and not left_on(ear.messages))
        send("/reset_mix", "/pause")
        assert {channel for channel, _, _ in until_more(12)} == {1, 2}
        send("/loop_section i 0", "/seek i 9")
        said = process.communicate(timeout=30)[0]
    titles = [each for each in said.splitlines() if "section" in each]
    sections = [each.split(",")[0].split()[1] for each in titles]
    assert (process.returncode, set(sections), sections[-1]) == (0, {"A", "B"}, "A")
    assert all(a != b for a, b in pairwise(titles))
    until(lambda: not left_on(ear.messages))
    assert Path("song.toml").read_bytes() == written
