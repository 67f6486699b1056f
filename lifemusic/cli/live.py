"""The commands that play: in the window, or without one."""

import os
import sys
from argparse import Namespace
from contextlib import closing

from lifemusic.audio import soundfont
from lifemusic.cli import commands, start
from lifemusic.cli.messages import say
from lifemusic.errors import InputError, NoAudioError
from lifemusic.formats.patterns import library
from lifemusic.music import timeline
from lifemusic.music.piece import Piece
from lifemusic.playback import warmup
from lifemusic.playback.devices import DeviceConfig, Devices
from lifemusic.playback.outputs.output import Output
from lifemusic.playback.outputs.table import OutputSpec
from lifemusic.runtime.native_stderr import silence_native_stderr
from lifemusic.studio.studio import NO_SOUND, Studio
from lifemusic.terminal import views


def _device_config(args: Namespace) -> DeviceConfig:
    choice = OutputSpec(args.port, args.virtual, args.midi_api, args.soundfont, args.silent)
    if args.soundfont:
        soundfont.check(args.soundfont)
    return DeviceConfig(choice, args.send_clock, args.clock_in, args.midi_in)


def _last_generation(args: Namespace) -> int:
    return timeline.last_generation(args.first or 0, args.generations)


def play(args: Namespace) -> None:
    _play(start.opened(args).piece, args)


def _play(piece: Piece, args: Namespace) -> None:
    config, first, last = _device_config(args), args.first or 0, _last_generation(args)
    if args.silent:
        if args.clock_in is not None or args.midi_in is not None:
            raise InputError("--silent only animates; leave out --clock-in and --midi-in")
        state = start.first_state(piece, first)
        views.animate(timeline.clips(piece, state, min(last - first + 1, 10**18)))
        return
    with silence_native_stderr():
        try:
            output = config.output.open()
            status = f"{piece.bpm:g} bpm, to {output.name}."
        except NoAudioError:
            if not views.in_terminal():
                raise
            say(NO_SOUND)
            output, status = Output(), "No audio device: playing silently."
        if args.clock_in is not None:
            status = f"Following the clock of {args.clock_in}."
        with closing(Studio(piece, Devices(config, output))) as studio:
            studio.document.show(start.first_state(piece, first))
            studio.last_generation = last
            warmup.warm_up()  # Its message must come before the terminal view does.
            views.perform(studio, say, status)
            studio.close(linger=True)


def window(args: Namespace) -> None:
    bare = args.source is None and args.notes is None
    if bare:
        args.source = library.OPENING
    source, config = start.opened(args), _device_config(args)
    with silence_native_stderr():
        if _has_display():
            from lifemusic.window import app

            output = config.output.open() if config.output.is_port else Output()
            studio = Studio(source.piece, Devices(config, output))
            studio.last_generation = _last_generation(args)
            app.run(studio, source, args.first or 0)
            return
    if views.in_terminal():
        say("there is no display for the window, so this plays in the terminal")
        _play(source.piece, args)
        return
    say("there is no display and no terminal, so here are the first variations")
    commands.print_variations(source.piece, args)
    say(
        f"to get them as MIDI files: lifemusic export {args.source if bare else 'SOURCE'} -o FOLDER"
    )


def _has_display() -> bool:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        return False
    from lifemusic.window import screen

    return screen.is_available()
