"""Drawing, and pressing the controls, with no mouse."""

from pathlib import Path

import pytest

from lifemusic.graphics import palette

pytestmark = pytest.mark.slow


def tab_to(user, words):
    for _ in range(120):
        user.keys("Tab")
        if user.app.shell.pointed == user.find(words).center:
            return
    raise LookupError(words)


def test_a_cursor_draws_and_the_released_keys_come_back_after_it(newcomer):
    user, document = newcomer, newcomer.studio.document
    user.keys("C F6 Up Up Enter Right Right Shift+Right Shift+Up Right Enter Enter")
    assert sorted(document.world.cells()) == [(0, 2), (2, 2), (3, 2), (3, 3)]
    ring = user.app.view.cursor.box.inflate(6, 6)
    assert tuple(user.pixels(ring)[ring.width // 2, 0]) == palette.TEXT
    user.keys("Ctrl+Z Ctrl+Z Ctrl+Z")
    assert document.world.cells() == [(0, 2)]
    user.keys("Esc Enter")
    assert (document.world.generation, user.app.shell.running) == (1, True)


def test_the_view_follows_the_cursor(newcomer):
    newcomer.keys("C F6 Left Left Enter")
    assert newcomer.studio.document.world.cells() == [(-2, 0)]
    assert newcomer.app.shell.grid.rect.collidepoint(newcomer.cell(-2, 0))


def test_buttons_sliders_menus_and_the_timeline_take_the_keys(newcomer):
    user, studio = newcomer, newcomer.studio
    user.keys("F6")
    tab_to(user, "Slower or faster, in")
    user.keys("Right Shift+Right")
    assert studio.document.piece.bpm == 131
    tab_to(user, "Style: Classic")
    user.keys("Enter Down Enter")
    assert studio.settings.style == "pop"
    tab_to(user, "Make a song")
    user.keys("Enter Esc F6 Shift+Tab")
    user.keys("Right " * studio.song.outline.cards[2].first_bar + "Enter")
    user.wait(lambda: (studio.transport.song_position or [0])[0] == 2)
    assert studio.transport.song_position[1] < 0.2


def test_every_control_of_the_studio_can_have_the_focus(user):
    user.keys("J Space F6")
    wanted = {w for group in user.app.view.groups for w in group.focusable}
    seen = set()
    for _ in range(len(wanted) + 2):
        user.key("Tab")
        seen.add(user.app.shell.focus.current)
    assert len(wanted) > 60 and wanted <= seen


def test_a_dialogs_buttons_and_files_take_the_keys(newcomer):
    Path("one.rle").write_text("x = 3, y = 1\n3o!")
    newcomer.keys("Ctrl+O Down Down Tab Tab Enter")
    assert (newcomer.studio.document.world.population, newcomer.app.shell.dialogs) == (5, [])
    newcomer.keys("Ctrl+O Down Down Enter")
    assert newcomer.studio.document.world.population == 3
