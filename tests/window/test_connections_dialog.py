"""Choosing devices with the mouse."""

from lifemusic.playback.clocks.clock import ClockSpec
from lifemusic.playback.lookahead import Mode
from tests.helpers import left_on, pitches
from tests.studio.test_connections import system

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
