"""Every action of the Studio, on a clock that only moves when it is told to."""

from pathlib import Path

import pytest

import lifemusic
from lifemusic import Piece, World
from lifemusic.errors import InputError
from lifemusic.formats.exports.export import Export
from lifemusic.life import memory
from lifemusic.life.rule import parse_rule
from lifemusic.life.universe import cells_of
from lifemusic.life.world import universe_of
from lifemusic.midi import messages
from lifemusic.playback.clocks.midi_follower import MidiClockFollower
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.outputs.output import OutputSpec, Silent
from lifemusic.studio.actions import perform
from lifemusic.studio.evolve_rate import EvolveRate
from lifemusic.studio.recovery import Recovery
from lifemusic.studio.shapes import line, turned
from tests.helpers import (
    GLIDER,
    finish,
    left_on,
    make_studio,
    midi_notes,
    notes,
    pitches,
    run_for,
    run_until,
    settle,
)

START = World(GLIDER)


def tune(world, generations=1):
    return [note.pitch for note in notes(Piece(world), generations)]


def test_play_leaves_the_generation_and_play_next_steps(studio, output):
    studio.play()
    finish(studio)
    assert (pitches(output.messages), studio.document.world) == (tune(START), START)
    perform(studio, "play_next")
    finish(studio)
    assert (pitches(output.messages), studio.document.world) == (tune(START, 2), START.advance())


def test_playing_on_shows_what_is_heard_until_it_is_stopped(studio, output):
    perform(studio, "play_on")
    run_until(studio, lambda: studio.document.world.generation == 2)
    assert studio.transport.position.clip.state.world is studio.document.world
    perform(studio, "play_on")
    assert studio.mode is None
    run_until(studio, lambda: not left_on(output.messages))
    assert pitches(output.messages)[:10] == tune(START, 2)


def test_a_loop_repeats_and_takes_in_edits_and_steps(studio, editor, output):
    perform(studio, "loop")
    run_until(studio, lambda: len(pitches(output.messages)) >= 10)
    assert (pitches(output.messages)[:10], studio.document.world) == (tune(START) * 2, START)
    editor.press((2, 14))
    run_until(studio, lambda: pitches(output.messages).count(96) == 2)
    studio.generations.step()
    run_until(studio, lambda: 79 in pitches(output.messages))
    perform(studio, "loop")
    assert (studio.mode, studio.document.world.generation) == (None, 1)


def test_an_edit_while_playing_on_lives_on_in_later_generations(studio, editor, output):
    studio.play(Mode.ON)
    run_until(studio, lambda: studio.document.world.generation == 1)
    editor.stamp(universe_of(lifemusic.load("block")), (0, 13))
    run_until(studio, lambda: studio.document.world.generation == 4)
    assert studio.document.world.population == 9
    assert 96 in pitches(output.messages)


def test_steps_back_jumps_and_restart(studio):
    for _ in range(3):
        studio.generations.step()
    for command, generation in (
        (lambda: None, 3),
        (studio.generations.step_back, 2),
        (lambda: studio.generations.go_to(10**12), 10**12),
        (studio.generations.step_back, 10**12 - 1),
        (lambda: perform(studio, "restart"), 0),
    ):
        command()
        settle(studio)
        assert studio.document.world == START.advance(generation)


def test_a_cancelled_jump_leaves_the_world(studio, editor):
    editor.set_rule(parse_rule("B2/S"))
    settle(studio)
    before = studio.document.world
    studio.generations.go_to(10**15)
    assert studio.workers.shown.title.startswith("Going")
    studio.cancel()
    studio.generations.step()
    settle(studio)
    assert studio.document.world == before.advance()


def test_an_engine_error_is_shown_and_stops_evolving(studio, editor):
    editor.set_diameter(2000)
    editor.fill(1)
    settle(studio)
    memory.set_max_memory(1)
    studio.generations.toggle_evolving()
    run_until(studio, lambda: not studio.generations.evolving)
    assert studio.notices.latest.error
    assert "--max-memory" in studio.notices.latest.text


def test_evolving_goes_on_while_one_generation_plays(studio, output):
    studio.generations.rate.set_speed(10)
    studio.play()
    studio.generations.toggle_evolving()
    run_until(studio, lambda: studio.mode is None and studio.document.world.generation > 100)
    assert pitches(output.messages) == tune(START)
    assert studio.document.world == START.advance(studio.document.world.generation)


@pytest.mark.parametrize(("speed", "rate"), [(1, 1), (4, 8), (7, 60), (9, 500)])
def test_the_pace_is_kept_whatever_the_frames(speed, rate):
    pace, total = EvolveRate(), 0
    pace.set_speed(speed)
    pace.start()
    for frame in range(500):
        if count := pace.take(frame / 50):
            pace.done(count, 1e-5 * count, frame / 50)
            total += count
    assert total == pytest.approx(10 * rate, rel=0.02, abs=1)
    assert pace.rate == rate


def test_a_stroke_has_no_gaps_and_is_one_undo(studio, editor, output):
    editor.press((10, 0))
    editor.drag((30, 7))
    editor.drag((30, -9))
    editor.release()
    drawn = studio.document.world
    assert drawn.population == 5 + 21 + 16
    run_until(studio, lambda: pitches(output.messages) == [72, 84])
    studio.undo()
    assert (studio.document.world, studio.document.unsaved) == (START, False)
    studio.redo()
    assert studio.document.world == drawn
    editor.press((1, 3))
    editor.drag((3, 3))
    assert studio.document.world.population == drawn.population - 3


def test_lines_and_turns():
    assert line((0, 0), (-4, 2)) == [(0, 0), (-1, 1), (-2, 1), (-3, 2), (-4, 2)]
    hook = universe_of(World([(0, 0), (1, 0), (0, 1), (0, 2)]))
    assert cells_of(turned(hook).placed()) == [(0, 0), (0, 1), (1, 1), (2, 1)]
    assert cells_of(turned(hook, flip=True).placed()) == [(0, 0), (1, 0), (1, 1), (1, 2)]


def test_clear_fill_open_and_going_back_past_an_edit_can_be_undone(studio, editor, file_actions):
    studio.generations.go_to(7)
    settle(studio)
    editor.press((20, 20))
    before = studio.document.world
    for command in (
        editor.clear,
        editor.fill,
        lambda: file_actions.open("acorn"),
        lambda: perform(studio, "restart"),
    ):
        command()
        settle(studio)
        assert studio.document.world != before
        studio.undo()
        assert studio.document.world == before


def test_a_fill_covers_the_diameter(studio, editor):
    editor.set_diameter(6)
    editor.fill(3)
    settle(studio)
    assert universe_of(studio.document.world).bounds == (-6, -6, 13, 13)


def test_undoing_a_setting_leaves_the_generation(studio):
    for bpm in (100, 110):
        studio.settings.set_piece("one drag", bpm=bpm)
    studio.generations.go_to(5)
    settle(studio)
    studio.undo()
    assert (studio.document.piece.bpm, studio.document.world.generation) == (400, 5)


def test_voices_styles_and_volume_change_while_playing(studio, output):
    studio.play(Mode.LOOP)
    studio.settings.add_voice()
    studio.settings.set_voice(channel=7)
    run_until(studio, lambda: bytes([0xC6, 24]) in output.messages)
    studio.player.set_volume(0.5)
    run_until(studio, lambda: bytes([0x90, 77, 40]) in output.messages)
    studio.settings.remove_voice()
    with pytest.raises(InputError):
        studio.settings.remove_voice()
    studio.settings.set_style("ensemble")
    run_until(studio, lambda: any(message[0] == 0x99 for message in output.messages))


def test_the_output_changes_while_playing(studio, output):
    studio.play(Mode.LOOP)
    run_until(studio, lambda: left_on(output.messages))
    studio.connections.set_output(OutputSpec(Silent))
    run_until(
        studio,
        lambda: (
            studio.connections.output.kind is Silent
            and output.messages[-1] == bytes([0xB0, 123, 0])
        ),
    )
    assert studio.mode is Mode.LOOP


def test_an_error_in_the_player_leaves_no_note_on_and_can_be_recovered_from(studio, output):
    send = output.send

    def fail_once(message, due_s):
        if message == messages.note_on(1, 77, 80) and 74 in pitches(output.messages):
            output.send = send
            raise OSError("unplugged")
        send(message, due_s)

    output.send = fail_once
    studio.play(Mode.ON)
    finish(studio)
    assert "unplugged" in studio.notices.latest.text
    assert not left_on(output.messages)
    studio.play()
    finish(studio)
    assert pitches(output.messages) == [77, 74, *tune(START)]


def test_pinned_cells_stay_until_they_are_freed(studio, editor):
    editor.press((30, 3), pin=True)
    assert (30, 3) in studio.document.world.advance(9).cells()
    editor.press((30, 3), pin=True)
    assert (30, 3) in set(studio.document.world.cells()) - set(
        studio.document.world.advance().cells()
    )
    editor.hold_or_free()
    settle(studio)
    assert set(GLIDER) <= set(studio.document.world.advance(9).cells())
    editor.hold_or_free()
    settle(studio)
    assert studio.document.world.advance(4) == START.advance(4)


def test_a_keyboard_plants_chords_column_by_column_while_stopped(studio, editor):
    editor.clear()
    for message in ([0x90, 72, 9], [0x90, 76, 9], [0x90, 72, 0], [0x80, 76, 0], [0x90, 50, 9]):
        studio.step_input.receive(bytes(message))
    studio.update()
    assert studio.document.world.cells() == [(0, 0), (0, 2), (1, 1)]


def test_save_copy_paste_export_and_the_tape(studio, editor, file_actions, output):
    studio.settings.set_style("harp")
    studio.generations.go_to(3)
    file_actions.save(Path("a.toml"))
    settle(studio)
    assert (lifemusic.load_piece("a.toml"), studio.document.unsaved) == (
        studio.document.piece,
        False,
    )
    pasted = []
    file_actions.copy(lambda text: file_actions.paste(text, pasted.append))
    file_actions.save(Path("a.rle"))
    file_actions.export(Export.to("a.mid", 1, 2))
    settle(studio)
    assert (
        cells_of(pasted[0].placed())
        == lifemusic.load("a.rle").cells()
        == studio.document.world.cells()
    )
    assert [n[3] for n in midi_notes("a.mid")] == [
        n.pitch for n in notes(studio.document.piece, 3)
    ][len(notes(studio.document.piece, 1)) :]
    studio.settings.set_piece(bpm=1000)
    studio.play()
    finish(studio)
    file_actions.save_take()
    settle(studio)
    (take,) = Path().glob("take-*.mid")
    assert sorted(note[3] for note in midi_notes(take)) == sorted(pitches(output.messages))


def test_a_file_that_cannot_be_opened_is_only_a_notice(studio, file_actions):
    file_actions.open(Path("gone.rle"))
    settle(studio)
    assert (studio.notices.latest.error, studio.document.world) == (True, START)


def test_discover_does_not_stop_the_music(studio, file_actions):
    studio.play(Mode.LOOP)
    run_until(studio, lambda: studio.transport.position)
    file_actions.discover()
    run_until(studio, lambda: studio.notices.latest.text.startswith("Found"))
    run_until(studio, lambda: studio.transport.position.clip.state.world is studio.document.world)
    assert (studio.mode, studio.document.unsaved) == (Mode.LOOP, True)


def test_the_forecast_follows_edits(studio, editor):
    for command, line_ in (
        (lambda: None, "falls silent at 53"),
        (editor.clear, "silent, for good"),
    ):
        command()
        studio.forecasts.update(studio.document.snapshot, evolving=False)
        settle(studio)
        assert studio.forecasts.latest.summary.startswith(line_)


def test_a_recovery_copy_is_offered_only_once_its_window_is_gone(studio, editor):
    mine, other = Recovery(studio), Recovery(studio)
    editor.press((9, 9))
    mine.update()
    settle(studio)
    assert other.left_behind() is None
    mine.close(keep=True)
    assert lifemusic.load(other.left_behind()) == studio.document.world
    mine.close(keep=False)
    assert other.left_behind() is None


def test_undoing_an_open_forgets_its_file(studio, file_actions):
    lifemusic.save(Piece(World()), "other.toml")
    file_actions.open(Path("other.toml"))
    settle(studio)
    assert studio.document.origin.piece_path == Path("other.toml")
    studio.undo()
    assert studio.document.origin.piece_path is None


def test_a_pattern_file_does_not_count_as_saving_the_voices(studio, editor, file_actions):
    for change, unsaved in ((editor.clear, False), (studio.settings.add_voice, True)):
        change()
        file_actions.save(Path("a.rle"))
        settle(studio)
        assert studio.document.unsaved == unsaved


def test_an_exported_range_holds_the_edits_within_it(studio, editor, file_actions):
    studio.generations.step()
    settle(studio)
    editor.clear()
    file_actions.export(Export.to("a.mid", 0, 3))
    settle(studio)
    assert [note[3] for note in midi_notes("a.mid")] == tune(START)


def test_under_a_clock_edits_come_round_and_m_starts_on_the_next_beat(output):
    studio = make_studio(Piece(START), output, clock=MidiClockFollower())

    def hear(*statuses):
        for status in statuses:
            studio.player.receive(bytes([status]), studio.now())
            run_for(studio, 0.02)

    studio.play(Mode.ON)
    run_until(studio, lambda: studio.transport.position)
    hear(messages.START, *[messages.CLOCK] * 80)
    run_until(studio, lambda: studio.document.world.generation == 1)
    studio.cells.press((4, 14))
    for laps in (1, 2):
        hear(*[messages.CLOCK] * 90, messages.START, *[messages.CLOCK] * 80)
        run_until(studio, lambda laps=laps: pitches(output.messages).count(96) == laps)
    assert (4, 14) in studio.document.world.cells()
    studio.play()
    run_until(studio, lambda: studio.transport.position)
    hear(*[messages.CLOCK] * 150)
    finish(studio)
    assert pitches(output.messages)[-6:] == tune(World(studio.document.world.cells()))
    studio.close()
