"""The dialog that chooses the output, its latency, the MIDI input, the clock and the routes."""

from collections.abc import Callable
from functools import partial

import pygame

from lifemusic.graphics import palette
from lifemusic.midi import ports
from lifemusic.midi.port_names import foreign
from lifemusic.music.resolved_voice import ResolvedVoice, resolved_voices
from lifemusic.playback.clocks.clock import ClockSpec, Option
from lifemusic.playback.clocks.table import CLOCKS
from lifemusic.playback.lookahead import Mode
from lifemusic.playback.outputs.latency import parse_latency
from lifemusic.playback.outputs.output import OutputSpec
from lifemusic.studio.devices.connections import unmatched_routes
from lifemusic.window import dialogs
from lifemusic.window.dialog import MARGIN, TALL, Dialog
from lifemusic.window.dialogs import MenuItem
from lifemusic.window.focus import ENTER
from lifemusic.window.shell import Shell
from lifemusic.window.widgets import Button, Face, Readout

TIP = "Choose the MIDI input, the clock, and an output for each voice"
_ROW, _LABEL, _COLUMN, _MOST_ROWS, _LATENCY = 35, 110, 420, 8, 160
_NO_INPUT, _MAIN = "none", "main output"


def _clock_name(spec: ClockSpec) -> str:
    label = next(kind.label for kind in CLOCKS if kind.kind == spec.kind)
    return f"{label} from {spec.source}" if spec.source else label


class ConnectionsDialog(Dialog):
    """The device menus. Each choice takes effect as it is made."""

    def __init__(self, shell: Shell) -> None:
        self._studio, self._connections = shell.studio, shell.studio.connections
        self._voices = voices = resolved_voices(shell.studio.document.piece)
        columns = -(-len(voices) // _MOST_ROWS)
        rows = -(-len(voices) // columns)
        self._span = max(columns * _COLUMN, 520)
        super().__init__(shell, "Connections", (self._span + 2 * MARGIN, 284 + rows * _ROW))
        self._devices(50)
        self.label("Routes", (MARGIN, 196, _LABEL, 26), palette.TEXT, bold=13)
        spare = MARGIN + _LABEL, 196, self._span - _LABEL, 26
        Readout(self, spare, self._spare_routes, "", palette.QUIET)
        width = (self._span + MARGIN) // columns
        for i, voice in enumerate(voices):
            self._route(voice, MARGIN + i // rows * width, 226 + i % rows * _ROW, width - MARGIN)
        Button(
            self,
            (MARGIN, self.height - TALL - 16, 110, TALL),
            lambda: Face("Clear routes", enabled=bool(self._connections.routed_voices)),
            self._connections.clear_routes,
            "Send every voice to the main output, in every piece",
        )
        self.answers(("Close", pygame.K_ESCAPE, self.close))
        self.keys |= dict.fromkeys(ENTER, self.close)

    def _menu(
        self,
        label: str,
        at: tuple[int, int, int],
        get: Callable[[], str],
        ask: Callable[[], object],
        tip: str,
    ) -> None:
        x, y, width = at
        Readout(self, (x, y, _LABEL - 6, TALL), lambda: label, "", palette.QUIET)
        Button(
            self, (x + _LABEL, y, width - _LABEL, TALL), lambda: Face(get(), menu=True), ask, tip
        )

    def _devices(self, y: int) -> None:
        connections, player = self._connections, self._studio.player
        self._menu(
            "Main output",
            (MARGIN, y, self._span - _LATENCY - 5),
            lambda: connections.output_name,
            partial(dialogs.choose_output, self.shell),
            "Where the voices with no route of their own play",
        )
        Button(
            self,
            (MARGIN + self._span - _LATENCY, y, _LATENCY, TALL),
            self._latency_face,
            self._choose_latency,
            "How late each device sounds, so that the picture and the other outputs wait for it",
        )
        self._menu(
            "MIDI input",
            (MARGIN, y + _ROW, self._span),
            lambda: connections.input_name or _NO_INPUT,
            self._choose_input,
            "The port of a keyboard, knobs or pads",
        )
        self._menu(
            "Clock",
            (MARGIN, y + 2 * _ROW, self._span),
            lambda: _clock_name(player.clock.spec),
            self._choose_clock,
            "What keeps the time",
        )
        x, y = MARGIN + _LABEL, y + 3 * _ROW
        Button(
            self,
            (x, y, 100, TALL),
            lambda: Face("Send clock", enabled=not player.clock.leader, lit=player.send_clock),
            self._toggle_sending,
            "Send Start, clock and Stop to every MIDI port that is in use",
        )
        for kind in CLOCKS:
            width = min((self._span - _LABEL - 100) // max(len(kind.offers), 1), 170)
            for i, option in enumerate(kind.offers):
                rect = x + 105 + i * width, y, width - 5, TALL
                face = partial(self._option_face, kind.kind, option)
                Button(self, rect, face, partial(self._toggle, option), option.label)

    def _latency_face(self) -> Face:
        values = ", ".join(map(str, self._connections.latencies_ms.values()))
        return Face(f"Latency: {values or 0} ms", enabled=bool(values), menu=True)

    def _choose_latency(self) -> None:
        def ask(device: str, milliseconds: int) -> None:
            def use(text: str) -> None:
                self._connections.set_latency(device, parse_latency(text.strip() or "0"))

            hint = "How many milliseconds late it sounds, from 0 to 1000"
            dialogs.prompt(self.shell, f"Latency of {device}", hint, str(milliseconds), use)

        latencies = self._connections.latencies_ms.items()
        items: list[MenuItem] = [(f"{d}: {ms} ms", partial(ask, d, ms)) for d, ms in latencies]
        if len(items) == 1:
            items[0][1]()
        elif items:
            dialogs.menu(self.shell, items, "")

    def _choose_input(self) -> None:
        connections, api = self._connections, self._connections.output.midi_api

        def items() -> list[MenuItem]:
            names = ports.names(api, inputs=True)
            return [(name, partial(connections.set_input, name)) for name in foreign(names)]

        none = _NO_INPUT, partial(connections.set_input, None)
        dialogs.device_menu(
            self.shell, [lambda: [none], items], connections.input_name or _NO_INPUT
        )

    def _choose_clock(self) -> None:
        now, api = self._studio.player.clock.spec, self._connections.output.midi_api

        def choose(spec: ClockSpec) -> None:
            options = now.options if spec.kind == now.kind else ()
            self._connections.choose_clock(spec._replace(options=options), self._play_again)

        def items(index: int) -> list[MenuItem]:
            specs = [ClockSpec(CLOCKS[index].kind, each) for each in CLOCKS[index].targets(api)]
            usable = [each for each in specs if not each.source or foreign([each.source])]
            return [(_clock_name(spec), partial(choose, spec)) for spec in usable]

        lists = [partial(items, index) for index in range(len(CLOCKS))]
        dialogs.device_menu(self.shell, lists, _clock_name(now))

    def _option_face(self, kind: str, option: Option) -> Face | None:
        clock = self._studio.player.clock
        return Face(option.label, lit=option.name in clock.options) if clock.kind == kind else None

    def _toggle(self, option: Option) -> None:
        player = self._studio.player
        options = {*player.clock.options} ^ {option.name}
        self._connections.adjust_clock(options, player.send_clock, self._play_again)

    def _toggle_sending(self) -> None:
        player = self._studio.player
        if not (player.send_clock or self._connections.has_port):
            self._studio.notices.say("a clock is sent to MIDI ports; choose one as an output")
        options = player.clock.options
        self._connections.adjust_clock(options, not player.send_clock, self._play_again)

    def _play_again(self) -> None:
        """Restart the generation or the section, after a change of clock stopped the player."""
        studio, heard = self._studio, self._studio.transport.position
        if studio.mode is Mode.SONG and heard and heard.clip.placement:
            studio.play_song(heard.clip.placement.number)
        elif studio.mode:
            studio.play(studio.mode)

    def _route(self, voice: ResolvedVoice, x: int, y: int, width: int) -> None:
        def name() -> str:
            return self._connections.route_name(voice) or _MAIN

        def use(spec: OutputSpec | None) -> None:
            self._connections.set_route(voice, spec, self._voices)

        self._menu(
            f"{voice.index + 1}  {voice.name}",
            (x, y, width),
            name,
            lambda: dialogs.output_menu(self.shell, use, name(), (_MAIN, partial(use, None))),
            f"Where {voice.name} plays, on channel {voice.channel}",
        )

    def _spare_routes(self) -> str:
        spare = unmatched_routes(self._connections.routed_voices, self._voices)
        return f"Routed, but not in this piece: {', '.join(spare)}" if spare else ""
