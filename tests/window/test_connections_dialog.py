"""Choosing devices with the mouse and the keys."""

from lifemusic import Piece, Voice
from lifemusic.playback.clocks import link
from lifemusic.playback.clocks.clock import ClockSpec
from lifemusic.playback.lookahead import Mode
from tests.helpers import left_on, pitches
from tests.playback.fake_link import FakeLink
from tests.studio.test_connections import system
from tests.window.test_layouts import check_fit, resize

__all__ = ["system"]


def test_a_route_an_input_and_a_clock_are_chosen_while_playing(system, user):
    studio = user.studio
    user.click("Loop", "Mix", "Input, clock and routes…", "main output", "Drum Box 20:0")
    user.wait(lambda: pitches(system.box.heard))
    user.click("none", "Keys 24:0", "Send clock")
    user.wait(lambda: b"\xf8" in system.box.heard)
    assert (studio.mode, studio.connections.input_name) == (Mode.LOOP, "Keys 24:0")

    user.click("Clear routes")
    assert (left_on(system.box.heard), system.box.heard[-1]) == (set(), b"\xfc")
    user.click("Internal", "MIDI clock from Keys 24:0", "Start with no Start")
    assert studio.player.clock.spec == ClockSpec("midi", "Keys 24:0", ("start-on-pulse",))
    assert (studio.mode, studio.player.send_clock, len(system.clients)) == (Mode.LOOP, False, 1)


def test_a_latency_is_typed_with_the_keys_alone(system, user):
    user.click("Mix", "Input, clock and routes…", "main output", "Drum Box 20:0")
    user.keys("Tab Tab Enter")
    for text, milliseconds, dialogs in (("soon", 0, 2), ("12 ms", 12, 1)):
        user.keys("Ctrl+A")
        user.type(text)
        user.keys("Enter")
        assert user.studio.connections.latencies_ms == {"Drum Box": milliseconds}
        assert len(user.app.shell.dialogs) == dialogs


def test_links_options_are_chosen_while_playing_and_all_fits(system, user, monkeypatch):
    studio = user.studio
    monkeypatch.setattr(link, "_new_link", lambda bpm: FakeLink(studio.now, 60, peers=1))
    studio.document.open(Piece(studio.document.world, voices=[Voice()] * 16), False)
    resize(user, (1024, 600))
    user.click("Loop", "Mix", "Input, clock and routes…", "Internal", "Ableton Link")
    user.click("Tempo only", "Send written tempo")
    assert studio.player.clock.spec == ClockSpec("link", None, ("send-tempo", "tempo-only"))
    user.wait(lambda: studio.sync.shared_bpm == studio.document.piece.bpm)
    assert studio.mode is Mode.LOOP
    check_fit(user)
