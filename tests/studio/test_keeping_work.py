"""No work is lost: saving, the recovery copy, and what a take holds."""

import os
from pathlib import Path

import pytest

import lifemusic
from lifemusic.formats.exports.export import Export
from lifemusic.midi import messages
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.outputs.output import OutputSpec, Silent
from lifemusic.studio.recovery import Recovery
from tests.helpers import Recorder, finish, midi_notes, run_for, run_until, settle, struck


def test_saving_and_the_recovery_copy_wait_for_no_other_job(studio):
    recovery = Recovery(studio)
    for name in ("exports", "search", "files", "engine"):
        studio.scheduler.executors[name].paused = True
    studio.files.export(Export.to("a.wav", 0, 5))
    studio.files.discover()
    studio.files.open("acorn")
    studio.cells.press((9, 9))
    recovery.update()
    run_for(studio, 0.1)
    (copy,) = Path(os.environ["XDG_STATE_HOME"]).rglob("recovery-*.toml")
    assert lifemusic.load(copy) == studio.document.world
    studio.files.save(Path("a.toml"))
    run_until(studio, lambda: studio.notices.latest.text.startswith("Saved"))
    assert lifemusic.load("a.toml") == studio.document.world


@pytest.mark.parametrize(
    ("steps", "pin", "name", "unsaved"),
    [(0, False, "a.rle", False), (2, False, "a.rle", True), (0, True, "a.rle", True),
     (0, False, "a.cells", True), (2, True, "a.toml", False)],
)  # fmt: skip
def test_a_drawing_is_saved_only_by_a_file_that_holds_all_of_it(studio, steps, pin, name, unsaved):
    studio.cells.press((9, 9), pin)
    studio.generations.go_to(steps)
    settle(studio)
    studio.files.save(Path(name))
    settle(studio)
    assert studio.document.unsaved == unsaved


def test_voices_that_a_pattern_takes_over_stay_unsaved(studio):
    studio.files.confirm_discard = lambda proceed: pytest.fail("nothing would be discarded")
    studio.settings.add_voice()
    studio.files.open("acorn")
    settle(studio)
    assert (studio.document.world, studio.document.unsaved) == (lifemusic.load("acorn"), True)


def test_going_back_past_an_edit_says_so(studio):
    studio.generations.go_to(5)
    settle(studio)
    studio.cells.press((9, 9))
    studio.generations.go_to(0)
    assert "edit at generation 5" in studio.notices.latest.text


def test_clear_drops_the_name_and_undo_brings_it_back(studio):
    studio.files.open("acorn")
    settle(studio)
    studio.cells.clear()
    assert studio.document.origin.name == "untitled"
    studio.undo()
    assert studio.document.origin.name == "acorn"


def test_a_take_holds_the_keys_played_whether_the_music_runs_or_not(studio, output):
    def key(pitch, wait_s):
        studio.step_input.receive(messages.note_on(1, pitch, 90))
        studio.step_input.receive(messages.note_off(1, pitch))
        run_for(studio, wait_s)

    key(96, 0.3)
    key(95, 60)
    studio.play(Mode.ONCE)
    run_for(studio, 0.2)
    key(93, 0.05)
    finish(studio)
    key(91, 1)
    taken = midi_notes(studio.player.capture.midi())
    assert sorted(note[2:] for note in taken) == sorted(struck(output.messages))
    ticks = {pitch: tick for tick, _, _, pitch, _ in reversed(taken)}
    assert [ticks[96], ticks[95]] == pytest.approx([0, 0.3 * 3200], abs=40)
    assert 0 < ticks[93] - ticks[77] < 960
    assert ticks[91] < 4 * 1920


def test_a_flood_of_keys_makes_one_bounded_edit_a_frame(studio, monkeypatch):
    edits, edit = [], studio.document.edit
    monkeypatch.setattr(studio.document, "edit", lambda *more: (edits.append(0), edit(*more)))
    studio.cells.clear()
    for number in range(1500):
        studio.step_input.receive(messages.note_on(1, 72 + 12 * (number // 750), 90))
        studio.step_input.receive(messages.note_off(1, 72 + 12 * (number // 750)))
    studio.update()
    assert (len(edits), studio.document.world.population) == (2, 40)
    settle(studio)
    assert (len(edits), studio.document.world.population) == (7, 80)


def test_a_recovered_copy_stays_until_ours_is_written(studio, monkeypatch):
    def full(*_):
        raise OSError("no space")

    Path("left.toml").touch()
    monkeypatch.setattr("lifemusic.formats.files.write_bytes", full)
    Recovery(studio).adopt(Path("left.toml"))
    settle(studio)
    assert (Path("left.toml").exists(), studio.notices.latest.error) == (True, True)


def test_an_export_that_is_mostly_silent_says_so(studio):
    studio.files.export(Export.to("a.mid", 50, 40))
    settle(studio)
    assert "Revive or Hold" in studio.notices.latest.text


def test_the_last_choice_of_output_counts(studio):
    for kind in (Silent, Recorder):
        studio.connections.set_output(OutputSpec(kind))
    settle(studio)
    assert studio.connections.output.kind is Recorder
