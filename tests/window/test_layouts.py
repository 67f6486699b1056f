"""The simple window, the Studio and the stage: what fits, what is remembered, and the hints."""

from itertools import combinations

import pygame
import pytest

from lifemusic.errors import InputError
from lifemusic.formats.sources import open_source
from lifemusic.graphics.text import font
from lifemusic.playback.lookahead import Mode
from lifemusic.window import bindings, preferences
from lifemusic.window.app import App
from lifemusic.window.cards import widths
from lifemusic.window.look import TEXT_SIZE
from lifemusic.window.widgets import Button, Readout
from tests.helpers import Recorder, make_studio, pass_time, pitches

pytestmark = pytest.mark.slow


def controls(user):
    groups = user.app.shell.dialogs[-1:] or user.app.view.groups
    return [each for group in groups for each in group.widgets if each.shown]


def hint(user):
    return user.app.view.hints.current(user.app.view.tip()).text


def resize(user, size):
    user.app.screen.window.size = size
    user.wait()
    user.app.view.draw()


@pytest.mark.parametrize("size", [(1024, 600), (1280, 800), (3840, 2160)])
def test_the_first_window_has_few_controls_and_the_strip_fills_half_of_it(newcomer, size):
    resize(newcomer, size)
    grid, pressable = newcomer.app.shell.grid, [w for w in controls(newcomer) if w.element]
    assert len(pressable) <= 15
    assert pressable[0].face.text == "Play this generation"
    for keys in ("", "J"):
        newcomer.keys(keys)
        strip = grid.box(grid.strip)
        assert grid.rect.contains(strip) and strip.left == grid.keyboard.right
        assert strip.width * strip.height >= size[0] * size[1] / 2


def check_fit(user):
    user.app.view.draw()
    window, layout = user.app.screen.surface.get_rect(), user.app.view.layout
    boxes = [each.box for each in controls(user)]
    if not user.app.shell.dialogs:
        boxes += [user.app.shell.grid.rect, layout.hint_line]
        boxes += [layout.cards.card(n) for n in range(len(user.studio.song.entries))]
    assert [box for box in boxes if not window.contains(box)] == []
    assert [(a, b) for a, b in combinations(boxes, 2) if min(a.clip(b).size) > 1] == []
    for each in controls(user):
        assert each.group.rect.inflate(2, 2).contains(each.box), each.tip
        is_label = isinstance(each, Button) and not (each.face.menu or each.face.ink)
        if is_label and each.face.text and not each.face.picture:
            width = font(user.app.screen.px(TEXT_SIZE)).size(each.face.text)[0]
            assert width <= each.text_room, each.face.text
        if isinstance(each, Readout) and each.text.startswith("Tempo"):
            assert font(user.app.screen.px(12)).size(each.text)[0] <= each.rect.width


@pytest.mark.parametrize(
    ("size", "percent"),
    [((900, 600), 100), ((1024, 600), 200), ((1366, 768), 125), ((3840, 2160), 200)],
)
def test_nothing_overlaps_or_is_cut_off(newcomer, size, percent):
    user = newcomer
    user.app.shell.prefer(size=percent)
    resize(user, size)
    for keys in ("", "V", "J Space", "V", "V"):
        user.keys(keys)
        check_fit(user)
    for tab in ("Voice", "Strip", "Mix", "World", "More…"):
        user.click(tab)
        check_fit(user)
    for key in ("H", "S", "E", "Ctrl+O", "F10", "G"):
        user.keys(f"Esc {key}")
        check_fit(user)


def test_the_studio_and_the_size_are_remembered(newcomer):
    newcomer.click("Menu", "Studio  (V)")
    newcomer.keys("Ctrl++ Ctrl++ Ctrl+-")
    source = open_source("glider")
    again = App(newcomer.app.screen, make_studio(source.piece, Recorder()), source)
    again.close_studio()
    assert again.shell.preferences == preferences.Preferences(studio=True, size=125)
    resize(newcomer, (1920, 1080))
    assert newcomer.app.screen.density == 1.25
    newcomer.drag(newcomer.cell(9, 9))
    assert (9, 9) in newcomer.studio.document.world.cells()


@pytest.mark.parametrize("text", ["size = 90", "studio = 1", "studio = ", "colour = 1"])
def test_a_damaged_preferences_file_is_named(text):
    preferences.path().parent.mkdir(parents=True)
    preferences.path().write_text(text)
    with pytest.raises(InputError, match=r"window\.toml cannot be used"):
        preferences.load()


@pytest.mark.parametrize("layout", ["", "V", "F11"])
def test_the_keys_mean_the_same_in_every_layout(newcomer, layout):
    newcomer.keys(f"{layout} Enter Enter Backspace . Y Tab M")
    document = newcomer.studio.document
    assert (document.world.generation, document.piece.bpm, document.voice.index) == (1, 122, 1)
    newcomer.wait(lambda: pitches(newcomer.output.messages))


def test_the_stage_is_the_grid_alone_and_has_a_way_out(newcomer):
    shell = newcomer.app.shell
    newcomer.keys("F11")
    pass_time(newcomer.studio.scheduler, 5)
    newcomer.wait()
    assert shell.grid.rect.union(shell.grid.keyboard) == newcomer.app.screen.surface.get_rect()
    assert (controls(newcomer), hint(newcomer)) == ([], "")
    newcomer.point((300, 300))
    newcomer.click("Full screen")
    assert not shell.on_stage
    newcomer.keys("F11 Esc")
    assert (shell.on_stage, shell.running) == (False, True)


def test_hints_lead_from_hearing_to_sharing_one_at_a_time(newcomer):
    user, steps = newcomer, []

    def note():
        user.wait()
        faces = [each.face for each in controls(user) if isinstance(each, Button)]
        steps.append([face.text for face in faces if face.is_next])

    note()
    user.click("Play this generation", "Clear")
    assert hint(user).startswith("Draw a line")
    user.drag(user.cell(0, 3), user.cell(20, 12), user.cell(39, 3))
    note()
    user.click("Make a song")
    note()
    assert steps == [["Play this generation"], ["Make a song"], ["Share"]]
    cards = user.app.view.layout.cards.rect
    user.keys("Space")
    before = user.pixels(cards)
    user.point(user.card(1).center)
    pass_time(user.studio.scheduler, 0.8)
    user.wait()
    assert hint(user).startswith("Click to go to this section")
    assert (user.pixels(cards) == before).all()


@pytest.mark.parametrize("in_studio", [False, True])
@pytest.mark.parametrize("with_song", [False, True])
def test_the_first_hint_names_the_amber_button_as_its_layout_does(newcomer, in_studio, with_song):
    user = newcomer
    if with_song:
        user.keys("I PageDown")
        assert user.studio.document.section
    if in_studio:
        user.keys("V")
    pass_time(user.studio.scheduler, 8)
    user.wait()
    faces = [each.face for each in controls(user) if isinstance(each, Button)]
    (amber,) = [face.text for face in faces if face.is_next]
    assert hint(user).startswith((f"Press {amber}, ", f"Press {amber} (M)"))


def test_a_song_is_steered_paused_and_sought_with_the_mouse(newcomer):
    user, studio = newcomer, newcomer.studio
    user.click("Make a song", "Mood: any", "sad", "Style: Pop", "Waltz")
    song = studio.document.song
    assert (song.choices, song.meter) == ({"mood": "sad", "style": "waltz"}, "3/4")
    box = user.card(2)
    user.drag((box.centerx + 3, box.y - 8))
    user.wait(lambda: (studio.transport.song_position or [0])[0] == 2)
    user.click("Pause")
    place, share = studio.transport.song_position
    assert (place, 0.45 < share < 0.7) == (2, True)
    user.click("bass", "Play song")
    user.drag(user.find("Slower or faster, in").midright)
    user.wait(lambda: studio.mode is Mode.SONG and studio.transport.song_position)
    assert studio.transport.song_position >= (place, share - 0.05)
    assert studio.mixer.is_muted(2) and studio.document.song is song
    user.click("Keep mix")
    assert studio.document.song.voices[2].mute


def test_cards_are_as_wide_as_they_are_long():
    assert widths([2, 8, 4], 700, 50, 99) == [100, 400, 200]
    assert widths([1, 8, 8], 450, 50, 99) == [50, 200, 200]
    assert widths([2, 4], 700, 50, 30) == [60, 120]
    assert widths([2, 4, 2], 90, 50, 99) == [50, 100, 50]


def test_the_stamp_is_put_down_with_the_mouse(newcomer):
    newcomer.click("Stamp", "glider", "Stamp")
    assert (newcomer.app.shell.grid.stamp, newcomer.app.shell.dialogs) == (None, [])


def test_every_help_text_fits_the_help_screen():
    pygame.font.init()
    texts = [each.help for each in bindings.BINDINGS.values()]
    assert [text for text in texts if font(TEXT_SIZE).size(text)[0] > 192] == []
