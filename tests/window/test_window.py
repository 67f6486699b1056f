"""The Studio, and what all layouts share."""

import random
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

import pygame
import pytest

import lifemusic
from lifemusic import World
from lifemusic.life import memory
from lifemusic.life.world import universe_of
from lifemusic.playback.lookahead import Mode
from lifemusic.runtime.scheduler import Scheduler
from lifemusic.studio.worker import Job
from lifemusic.window import bindings
from lifemusic.window.screen import Screen, first_size
from lifemusic.window.widgets import Entry, Slider
from tests.helpers import GLIDER, pass_time, pitches
from tests.parts import ROOT

pytestmark = pytest.mark.slow


def test_every_command_has_its_own_key_a_mouse_route_and_a_line_in_the_docs(user):
    keys = [key for command in bindings.BINDINGS.values() for key in command.keys]
    assert len(keys) == len(set(keys))
    user.keys("I")
    tips = {control.tip for group in user.app.view.groups for control in group.widgets}
    assert "" not in tips
    assert all(command.tip in tips for command in bindings.BINDINGS.values() if command.icon)
    manual = (ROOT / "docs" / "window.md").read_text("utf-8")
    for command in bindings.BINDINGS.values():
        assert (
            "| {} | {} |".format(" ".join(f"`{k}`" for k in command.keys), command.help) in manual
        )


def test_a_button_is_enabled_only_when_it_applies(user):
    user.click("Step back", "Undo")
    assert user.studio.document.world.generation == 0
    user.click("Step  ", "Step  ", "Step back")
    assert user.studio.document.world.generation == 1


def test_the_panel_edits_voices(user):
    user.click(
        "Ensemble", "Voice", "The voice to edit", "3  bass", "What it sounds like", "bell", "Mute"
    )
    user.click("A chord to a bar for")
    user.type("Dm G")
    user.keys("Enter")
    voice = user.studio.document.piece.voices[2]
    assert (voice.instrument, voice.mute, voice.chords) == ("bell", True, "Dm G")
    assert user.studio.document.world.generation == 0
    user.click("Piece")
    slider = next(c for c in user.app.view.layout.panel.group.widgets if isinstance(c, Slider))
    user.drag(user.find(slider.tip).move(-1, 0).midright)
    assert user.studio.document.piece.bpm == 240


def test_a_wrong_value_is_shown_and_changes_nothing(user):
    user.click("World", "Make the world a torus")
    user.type("wide")
    user.keys("Enter")
    assert user.studio.notices.latest.error
    assert (user.studio.document.world.wrap, user.app.shell.running) == (None, True)


def test_drawing_painting_stamping_and_the_edge(user):
    user.keys("C")
    user.drag(user.cell(0, 0), user.cell(30, 0))
    assert user.studio.document.world.population == 31
    user.keys("Ctrl+Z")
    user.drag(user.cell(5, 5))
    user.drag(user.cell(5, 5))
    for x in (6, 9):
        user.post(pygame.MOUSEMOTION, pos=user.cell(x, 5), buttons=(0, 0, 0))
    assert user.studio.document.world.cells() == [(x, 5) for x in (6, 7, 8, 9)]
    user.keys("P C S")
    user.type("blink")
    user.keys("Enter Z")
    user.drag(user.cell(20, 9))
    user.keys("Esc")
    assert user.studio.document.world.cells() == [(20, 8), (20, 9), (20, 10)]
    user.drag(user.app.shell.grid.edge.center, (user.cell(25, 0)[0] + 5, 300))
    assert (user.studio.document.piece.voices[0].last_column, user.app.shell.running) == (25, True)


def test_the_wheel_zooms_at_the_pointer_and_far_cells_can_be_edited(user):
    spot = user.cell(30, 3)
    user.post(pygame.MOUSEMOTION, pos=spot, buttons=(0, 0, 0))
    for notches in (3, -4, -1):
        user.post(pygame.MOUSEWHEEL, y=notches, x=0, precise_x=0, precise_y=notches)
        assert user.app.shell.grid.camera.cell(user.app.shell.grid.inside(spot)) == (30, 3)
    user.keys("G")
    user.type("1e18")
    user.keys("Enter F")
    x, y = user.studio.document.world.cells()[0]
    user.drag(user.cell(x, y))
    assert user.studio.document.world.population == 4


def test_a_huge_world_is_fitted_and_shown_as_density(user):
    user.app.shell.open("gosper-glider-gun")
    user.wait()
    user.studio.generations.go_to(10**12)
    user.wait()
    user.keys("F")
    grid = user.app.shell.grid
    assert (
        grid.camera.view.joined(universe_of(user.studio.document.world).bounds) == grid.camera.view
    )

    def lit():
        return (
            pygame.surfarray.array3d(user.app.screen.surface.subsurface(grid.rect))[..., 1] > 220
        ).any(axis=1)

    user.wait(lambda: lit()[grid.rect.width // 2 - 100 : grid.rect.width // 2 + 100].all())


def test_a_thumbnail_goes_there_and_plays(user):
    spot = user.app.view.layout.forecast.rect.move(40, 0).center
    user.wait(lambda: user.app.view.layout.forecast.generation_at(spot))
    generation = user.app.view.layout.forecast.generation_at(spot)
    user.drag(spot)
    user.wait(lambda: user.output.messages and not user.studio.mode)
    chords = lifemusic.variation(lifemusic.load("glider").advance(generation)).chords
    assert pitches(user.output.messages) == [pitch for chord in chords for pitch in chord]


def test_export_asks_before_replacing_and_says_where(user):
    target = Path("glider-gen-0000.mid")
    target.write_text("mine")
    user.keys("E Enter Esc")
    assert target.read_text() == "mine"
    user.keys("E Enter Enter")
    assert str(target.resolve()) in user.studio.notices.latest.text
    assert target.read_bytes().startswith(b"MThd")
    user.keys("E")
    user.type("3")
    user.click("A .mid for each generation", "Export  (Enter)")
    assert len(list(Path("glider").iterdir())) == 3


def test_a_dropped_file_opens_and_unsaved_work_is_asked_about(user):
    user.post(pygame.DROPFILE, file=str(ROOT / "examples" / "twinkle.toml"))
    user.keys("Space R Esc")
    assert (user.app.shell.running, user.studio.mode, user.studio.document.piece.bpm) == (
        True,
        Mode.ON,
        132,
    )
    user.keys("Esc")
    user.post(pygame.QUIT)
    user.keys("Enter")
    user.type(str(Path("kept.toml").resolve()))
    user.keys("Enter")
    assert not user.app.shell.running
    assert lifemusic.load("kept.toml").cells() == user.studio.document.piece.world.cells()


def test_an_idle_window_draws_nothing(user):
    user.wait(lambda: not user.app.frame())
    assert not any(user.app.frame() for _ in range(50))


@pytest.mark.parametrize(
    ("newcomer", "count"),
    [(None, 5000), (Scheduler(), 400)],
    indirect=["newcomer"],
    ids=["inline", "threads"],
)
@pytest.mark.timeout(900)  # It draws 5,000 frames.
def test_random_inputs_while_playing(newcomer, count, monkeypatch):
    user = newcomer
    monkeypatch.setattr("secrets.randbelow", random.Random(0).randrange)
    report, reports = Job.report, Counter()

    def cancel_if_long(job, fraction):
        reports[job] += 1
        if reports[job] > 12:
            job.cancelled.set()
        report(job, fraction)

    monkeypatch.setattr(Job, "report", cancel_if_long)
    memory.set_max_memory(8)
    for name, size in {  # No key can cancel an inline job, so all are kept short.
        "analysis.discover.GENERATIONS": 4,
        "analysis.forecast.HORIZON": 2,
        "analysis.forecast._PLAYED_HORIZON": 2,
        "music.timeline.LONGEST_WALK": 4,
        "studio.evolve_rate._BATCH_S": 0,
        "studio.file_actions._TRIES": 10,
    }.items():
        monkeypatch.setattr(f"lifemusic.{name}", size)
    monkeypatch.setattr(user.app.shell, "quit", lambda: None)
    monkeypatch.setattr("lifemusic.midi.ports.names", lambda api, inputs=False: [])
    monkeypatch.setattr(type(user.studio.connections.output), "open", lambda choice: user.output)
    here = Path.cwd()

    def if_inside(write, *arguments):  # The file dialogs can walk to other folders.
        target = arguments[0] if arguments else user.studio.files.folder
        if (getattr(target, "path", target) / "_").resolve().is_relative_to(here):
            write(*arguments)

    for name in ("save", "export", "save_take"):
        monkeypatch.setattr(
            user.studio.files, name, partial(if_inside, getattr(user.studio.files, name))
        )
    rng, keys = random.Random(4), [*bindings.BY_KEY, *["Esc", "Enter"] * 4]

    def spot():
        return tuple(rng.randrange(-5, side + 5) for side in user.app.screen.surface.size)

    user.studio.settings.set_piece(bpm=600)
    user.hurried = True
    for _ in range(count):
        pass_time(user.studio.scheduler, 0.01)
        user.app.frame()
        if not user.studio.mode:
            user.studio.play(Mode.ON)
        roll = rng.random()
        if roll < 0.45:
            user.key(rng.choice(keys))
        elif roll < 0.65:
            group = rng.choice(user.app.shell.dialogs[-1:] or user.app.view.groups)
            user.drag(rng.choice(group.widgets).rect.move(group.rect.topleft).center)
        elif roll < 0.9:
            user.drag(
                *(spot() for _ in range(rng.randint(1, 3))), button=rng.choice([1, 1, 1, 2, 3])
            )
        elif roll < 0.94:
            notches = rng.randint(-4, 4)
            user.post(pygame.MOUSEWHEEL, y=notches, x=0, precise_x=0, precise_y=notches)
        elif roll < 0.99:
            user.type(rng.choice(["7", "12", "x", "-", "Am", "é"]))
        else:
            user.app.screen.window.size = rng.randint(900, 1400), rng.randint(600, 900)
    assert len(pitches(user.output.messages)) > count / 50


def test_opening_another_pattern_asks_first_and_then_goes_on(user):
    user.drag(user.cell(9, 9))
    drawn = user.studio.document.world
    for answer in ("Esc", "Enter Enter"):
        assert user.studio.document.world == drawn
        user.post(pygame.DROPFILE, file=str(ROOT / "examples" / "twinkle.toml"))
        user.wait()
        user.keys(answer)
    assert (lifemusic.load("glider.toml"), user.studio.document.piece.bpm) == (drawn, 132)


@pytest.mark.parametrize(("answer", "written"), [("Enter", True), ("D", False)])
def test_quitting_during_an_export_asks_first(user, answer, written):
    exports = user.studio.scheduler.executors["exports"]
    exports.paused = True
    for key in ("E", "Enter", "Ctrl+Q"):
        user.key(key)
    assert user.app.shell.running
    user.key(answer)
    exports.paused = not written
    user.wait(lambda: not user.app.shell.running) if written else user.studio.close()
    assert (user.app.shell.running, Path("glider-gen-0000.mid").exists()) == (False, written)


def test_a_trackpad_zooms_gently_and_scrolls_sideways(user):
    user.post(pygame.MOUSEMOTION, pos=user.cell(30, 3), buttons=(0, 0, 0))
    grid, before = user.app.shell.grid, user.app.shell.grid.camera
    for turn in (0.1, 1):
        for _ in range(20):
            user.post(pygame.MOUSEWHEEL, x=0, y=-1, precise_x=0, precise_y=-turn)
            pass_time(user.studio.scheduler, 0.008)
    assert 4 < grid.camera.scale < before.scale
    before = grid.camera
    user.post(pygame.MOUSEWHEEL, x=2, y=0, precise_x=2, precise_y=0.1)
    assert (grid.camera.scale, grid.camera.left > before.left) == (before.scale, True)


def test_clicks_land_after_a_move_to_a_sharper_screen(user, monkeypatch):
    sharp = pygame.Surface((2560, 1600))
    monkeypatch.setattr(Screen, "surface", sharp)
    user.wait()
    for x, y in (user.cell(9, 9), user.find("Step  ").center):
        user.drag((x // 2, y // 2))
        user.wait()
    assert user.studio.document.world == World([*GLIDER, (9, 9)]).advance()
    assert (9, 9) in user.studio.document.piece.world.cells()


@pytest.mark.parametrize("desktop", [(1280, 720), (1366, 768), (1440, 900), (3840, 2160)])
def test_the_first_window_leaves_room_for_its_title_bar_and_a_task_bar(desktop):
    width, height = first_size(desktop)
    assert width < desktop[0]
    assert (desktop[1] - height) / 2 >= 48


def test_an_input_method_is_switched_off_outside_text_fields(user, monkeypatch):
    calls = []
    for name in ("start_text_input", "stop_text_input"):
        monkeypatch.setattr(pygame.key, name, partial(calls.append, name))
    user.post(pygame.TEXTEDITING, text="^", start=0, length=0)
    assert calls == []
    user.post(pygame.TEXTEDITING, text="ま", start=0, length=0)
    user.post(pygame.KEYDOWN, key=pygame.K_PERIOD, mod=pygame.KMOD_SHIFT, unicode=".")
    user.keys("G")
    assert calls == ["stop_text_input", "start_text_input"]
    assert user.studio.document.voice.settings.last_column == 40


def test_a_burst_of_input_is_spread_over_frames(user, monkeypatch):
    handle = user.app.handle
    monkeypatch.setattr(
        user.app, "handle", lambda event: (handle(event), pass_time(user.studio.scheduler, 0.004))
    )
    user.hurried = True
    for _ in range(50):
        user.key(">")
    started_s = user.studio.now()
    user.app.frame()
    assert user.studio.now() - started_s < 0.05
    user.wait(lambda: user.studio.document.voice.settings.last_column == 89)


@pytest.mark.filterwarnings("always")
def test_a_warning_about_a_file_is_shown_with_its_other_remarks(user):
    Path("cut.rle").write_text("x = 3, y = 1\n3o")
    user.post(pygame.DROPFILE, file="cut.rle")
    user.wait()
    assert "may be cut short" in user.studio.notices.latest.text


def test_the_timeline_appears_with_its_first_card_and_cards_follow_the_mouse(user):
    grid, song = user.app.shell.grid, user.studio.song
    tall = grid.rect.height
    user.keys("I Enter I Enter I")
    assert grid.rect.height < tall
    user.drag(user.card(0).center, user.card(1).center, user.card(2).center)
    user.drag(user.card(0).center)
    user.wait()
    user.drag(user.card(0).center)
    user.type("intro")
    user.keys("Enter")
    user.click("Lengthen", "More…", "Fade in or out", "in")
    assert user.studio.document.song.form == "intro C A"
    assert (song.section.generations, song.section.fade) == ((0, 1), "in")
    user.keys("Enter E")
    assert user.find("The whole song, 0:08")
    user.keys("Esc Delete PageDown Delete PageDown Delete")
    assert grid.rect.height == tall


def test_a_key_finds_the_card_that_was_clicked_during_a_slow_edit(user):
    user.keys("I")
    user.hurried = True
    user.key("R")
    user.key("I")
    user.drag(user.card(0).center)
    user.key("Ctrl+D")
    user.wait(lambda: not pygame.event.peek(pygame.KEYUP))
    assert user.studio.document.song.form == "A B A"


def test_keys_and_switches_all_count_during_a_slow_edit(user):
    user.click("World")
    bpm, edits = user.studio.document.piece.bpm, user.studio.scheduler.executors["edits"]
    edits.paused = True
    for key in "R..":
        user.key(key)
    for _ in range(2):
        user.drag(user.find("Follow").center)
    edits.paused = False
    user.wait()
    assert (user.studio.document.piece.bpm, user.studio.document.piece.follow) == (bpm + 4, False)


def test_f2_asks_for_a_name_only_where_there_is_a_section(user):
    user.keys("F2")
    assert not user.app.shell.dialogs
    user.keys("I PageDown F2")
    assert user.app.shell.dialogs


def test_the_panel_counts_steps_and_sets_meter_and_key(user):
    user.click("The time signature", "7/8", "Move every voice", "Bb major")
    entries = [each for each in user.app.view.layout.panel.group.widgets if isinstance(each, Entry)]
    steps = next(each for each in entries if each.tip.startswith("How many steps"))
    assert steps.text == "40"
    steps.select()
    user.type("14")
    user.keys("Enter")
    piece = user.studio.document.piece
    assert (piece.meter, piece.key, piece.voices[0].last_column) == ("7/8", "Bb major", 13)


@pytest.mark.parametrize("keys", ["Ctrl+O", "H", "S"])
def test_a_notice_never_covers_a_dialog(user, keys):
    user.app.screen.window.size = 1240, 600
    user.keys(keys)
    area = user.app.shell.dialogs[-1].rect
    before = pygame.surfarray.array3d(user.app.screen.surface.subsurface(area))[:, -40:]
    user.studio.notices.say("a long notice " * 9)
    user.wait()
    assert (
        pygame.surfarray.array3d(user.app.screen.surface.subsurface(area))[:, -40:] == before
    ).all()


def test_mood_length_new_take_and_takes_are_reached_with_the_mouse(user):
    document = user.studio.document
    user.click("The mood", "calm", "How long", "other…")
    user.type("45")
    user.keys("Enter")
    user.click("Make a song")
    first = document.song
    assert first.choices == {"mood": "calm", "seconds": 45}
    place = [entry.name for entry in user.studio.song.entries].index("B")
    user.drag(user.card(place).move(-8, 8).topright)
    user.wait()
    assert document.song == lifemusic.compose(first, redo="B")
    user.click("Take 2", "Take 1 · pop, calm, 0:45")
    assert document.song is first
    user.click("Drawing")
    assert document.world == World(GLIDER)


def test_a_composed_song_is_fitted_in_the_view_and_never_painted_over(user):
    shell, document = user.app.shell, user.studio.document
    user.keys("] ] ] P J")
    song, view = document.song, shell.grid.camera.view
    assert view.holds(*shell.grid.strip[:2]) and view.holds(shell.grid.strip.right, 0)
    user.post(pygame.MOUSEMOTION, pos=user.cell(3, 3), buttons=(0, 0, 0))
    user.keys("Space PageDown")
    tune = user.studio.song.section.tune
    assert document.song is song
    user.drag(user.cell(3, 14))
    assert len(user.studio.song.section.tune) == len(tune) + 1
    user.drag(user.cell(3, 14))  # As quick as a double click.
    assert user.studio.song.section.tune == tune and not shell.pointer.painting


def test_the_mixers_faders_set_level_pan_and_reverb_and_the_panel_takes_a_number(user):
    user.click("Ensemble")
    before = user.studio.document.piece.voices[0]
    for name, tip in ("Level", "How loud this"), ("Pan", "Where this"), ("Reverb", "How much of"):
        user.click("What the faders set", name)
        user.drag(user.find(tip).midleft)
        user.wait()
    assert user.studio.document.piece.voices[0] == replace(before, level=-30, pan=-1, reverb=0)
    user.click("Mix")
    fields = [each for each in user.app.view.layout.panel.group.widgets if isinstance(each, Entry)]
    assert [each.text for each in fields] == ["-30", "-1", "0", "0", "100"]
    fields[0].select()
    user.type("-7.5")
    user.keys("Enter")
    assert user.studio.document.piece.voices[0].level == -7.5
