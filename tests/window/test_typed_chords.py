"""The hint line shows how chords would be read, as they are typed."""

import pytest

from lifemusic.graphics import palette

FIELD = "The progression that"
pytestmark = pytest.mark.filterwarnings("always::lifemusic.errors.LifeMusicWarning")


def test_the_bars_are_shown_before_they_are_played(user):
    user.click(FIELD)
    for text, shown in (
        ("| C G | Am:2 |", "3 bars: | C G | Am | % |"),
        (" d", "4 bars: | C G | Am | % | Dm |. d is read as Dm"),
    ):
        user.type(text)
        assert user.app.view.hint.text.startswith(shown)
    assert user.studio.document.piece.chords is None
    user.keys("Enter")
    assert user.studio.document.piece.chords == "[C G] Am:2 Dm"
    assert user.app.view.hint.text.count("d is read as Dm") == 1


def test_a_mistake_is_shown_as_it_is_typed(user):
    user.click(FIELD)
    user.type("G Hm")
    assert "H is written B" in user.app.view.hint.text and user.app.view.hint.ink == palette.ERROR
    user.keys("Esc")
    assert "H is written B" not in user.app.view.hint.text and not user.errors


def test_a_long_chart_is_kept_whole_in_its_field(user):
    user.click(FIELD)
    user.type("Am7 Dm7 x200")
    user.keys("Enter")
    user.click(FIELD)
    user.keys("Enter")
    assert user.studio.document.piece.chords.split() == ["Am7", "Dm7"] * 200


def test_a_key_with_two_readings_gets_one_remark(user):
    user.click("Move every voice to a key", "other…")
    user.type("a")
    user.keys("Enter")
    assert user.studio.document.piece.key == "A major"
    assert user.studio.notices.latest.text.count("for minor, write Am") == 1
