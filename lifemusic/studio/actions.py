"""The table of actions: all that the user can ask of a Studio. Keys and buttons are bound to it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lifemusic import limits
from lifemusic.life.world import universe_of
from lifemusic.playback.lookahead import Mode
from lifemusic.studio.compose_action import ComposeAction
from lifemusic.studio.sketch import is_composed
from lifemusic.studio.studio import Studio


class Action(NamedTuple):
    """A command with its help text, and tests of whether it is enabled and whether it is on."""

    help: str
    run: Callable[..., object]
    """Takes the studio, and then the action's value if it has one."""
    enabled: Callable[[Studio], object] = lambda studio: True
    active: Callable[[Studio], object] = lambda studio: False
    """Whether its button is lit."""


def perform(studio: Studio, name: str, *value: Any) -> None:
    """Run an action if it is enabled: at once, or in its turn if it is one of `QUEUED`."""
    action = ACTIONS[name]

    def run() -> None:
        if action.enabled(studio):
            action.run(studio, *value)

    if name in QUEUED:
        studio.inbox.apply(run)
    else:
        run()


def _play_next(studio: Studio) -> None:
    studio.generations.evolving = False
    studio.transport.stop()
    studio.generations.step()
    studio.play()


def _play_from(studio: Studio, generation: int) -> None:
    studio.generations.go_to(generation)
    if studio.mode in (None, Mode.ONCE):
        studio.play()


def _play_on_or_stop(studio: Studio) -> None:
    if studio.mode:
        studio.transport.stop()
    else:
        studio.play_on()


def _play_song_or_stop(studio: Studio) -> None:
    if studio.mode is Mode.SONG:
        studio.transport.stop()
    else:
        studio.play_song(0)


def _select_neighbour(studio: Studio, way: int) -> None:
    """Select the next or the previous card. The sketch comes after the last."""
    count, place = len(studio.song.entries), studio.launcher.place
    place = studio.song.place if place is None else place
    studio.select_card(((count if place is None else place) + way) % (count + 1))


def _toggle_whole_song(studio: Studio) -> None:
    studio.settings.whole_song = not studio.settings.whole_song


def _has_song(studio: Studio) -> bool:
    return bool(studio.document.song.form)


def _has_card(studio: Studio) -> bool:
    return studio.song.place is not None


def _lacks_ending(studio: Studio) -> bool:
    return _has_song(studio) and not studio.song.has_ending


def _loop_or_stop(studio: Studio) -> None:
    if studio.mode is Mode.LOOP:
        studio.transport.stop()
    elif studio.transport.playing not in (None, Mode.SONG):
        studio.transport.revise(Mode.LOOP)
        studio.generations.rejoin_loop()
    else:
        studio.play(Mode.LOOP)


def nudge_written_tempo(studio: Studio, change: int) -> None:
    studio.settings.set_piece("tempo", bpm=limits.BPM.clamp(studio.sync.bpm + change))


def _nudge_tempo(studio: Studio, change: int) -> None:
    if studio.mixer.over_song:
        studio.performance.nudge_tempo(change, studio.sync.shared_bpm)
    else:
        nudge_written_tempo(studio, change)


def _nudge_strip(studio: Studio, change: int) -> None:
    column = studio.document.voice.settings.last_column + change
    studio.settings.set_voice("strip", last_column=limits.LAST_COLUMN.clamp(column))


def _clear(studio: Studio) -> None:
    """Clear the grid. On a composed song that starts a new drawing, and the song stays."""
    if is_composed(studio.document.song):
        studio.song.select(None)
    studio.cells.clear()


def _nudge_diameter(studio: Studio, way: int) -> None:
    studio.cells.set_diameter(studio.cells.diameter + way * max(studio.cells.diameter // 20, 1))


def _next_voice(studio: Studio) -> None:
    document = studio.document
    document.select_voice((document.voice.index + 1) % len(document.piece.voices))


def _toggle_mute(studio: Studio, index: int) -> None:
    if index < len(studio.document.piece.voices):
        studio.mixer.toggle_mute(index)


def _toggle_solo(studio: Studio, index: int) -> None:
    if index < len(studio.document.piece.voices):
        studio.mixer.set_solo(index, not studio.mixer.is_solo(index))


def _composing(run: Callable[..., object]) -> Callable[..., None]:
    """Return an action that first makes the changes that wait for a bar line."""

    def compose(studio: Studio, *value: Any) -> None:
        studio.launcher.make_now()
        run(studio.compose, *value)

    return compose


def _retake(studio: Studio, place: int | None = None) -> None:
    place = studio.song.place if place is None else place
    if can_retake(studio, place) and place is not None:
        studio.compose.retake(studio.song.entries[place].name, place)


def can_retake(studio: Studio, place: int | None) -> bool:
    """Return whether the card at a place can have a new take."""
    entries = studio.song.entries
    is_card = place is not None and place < len(entries)
    return is_card and studio.compose.can_retake(entries[place or 0].name)


def _has_cells(studio: Studio) -> bool:
    return studio.document.world.population > 0 or studio.inbox.busy


def _has_music(studio: Studio) -> bool:
    return _has_cells(studio) or _has_song(studio)


def _is_waiting(studio: Studio) -> bool:
    return bool(studio.inbox.busy or studio.launcher.waiting or studio.compose.busy)


def _has_begun(studio: Studio) -> bool:
    return bool(studio.mode or studio.transport.paused)


def _has_layer(studio: Studio) -> bool:
    return not studio.performance.neutral


def _has_past(studio: Studio) -> bool:
    return studio.generations.target > 0


# fmt: off
_IMMEDIATE = {
    "play": Action("Play this generation", Studio.play, active=lambda s: s.mode is Mode.ONCE),
    "play_next": Action("Step and play the next", _play_next),
    "play_from": Action("Go to a generation and play it", _play_from),
    "play_on": Action("Play on, or stop", _play_on_or_stop, active=lambda s: s.mode is Mode.ON),
    "play_song": Action("Play the song from its start", _play_song_or_stop,
                        lambda s: _has_song(s) or s.inbox.busy, lambda s: s.mode is Mode.SONG),
    "loop": Action("Loop this generation", _loop_or_stop, active=lambda s: s.mode is Mode.LOOP),
    "stop": Action("Stop", lambda s: s.transport.stop(),
                   lambda s: _has_begun(s) or s.player.is_pedal_down),
    "pause": Action("Pause, or go on from there", Studio.toggle_pause, _has_begun,
                    lambda s: s.transport.paused),
    "seek": Action("Play the song from here", Studio.seek, _has_song),
    "loop_section": Action("Loop the section that plays",
                           lambda s: s.transport.toggle_loop(), _has_song,
                           lambda s: s.transport.loops_section),
    "record": Action("Record a MIDI keyboard",
                     lambda s: s.step_input.set_recording(not s.step_input.recording),
                     _has_song, lambda s: s.step_input.recording),
    "cancel": Action("Cancel", Studio.cancel),

    "restart": Action("Restart from generation 0", lambda s: s.generations.go_to(0), _has_past),
    "step_back": Action("Step back", lambda s: s.generations.step_back(), _has_past),
    "step": Action("Step", lambda s: s.generations.step()),
    "go_to": Action("Go to any generation", lambda s, generation: s.generations.go_to(generation)),
    "evolve": Action("Evolve automatically", lambda s: s.generations.toggle_evolving(),
                     active=lambda s: s.generations.evolving),
    "speed": Action("Speed of evolving", lambda s, speed: s.generations.rate.set_speed(speed)),

    "fill": Action("Random fill", lambda s: s.cells.fill()),
    "diameter": Action("A random fill covers x and y from minus this to plus this",
                       lambda s, diameter: s.cells.set_diameter(diameter)),
    "wider": Action("Larger diameter", lambda s: _nudge_diameter(s, 1),
                    lambda s: s.cells.diameter < limits.DIAMETER.high),
    "narrower": Action("Smaller diameter", lambda s: _nudge_diameter(s, -1),
                       lambda s: s.cells.diameter),
    "discover": Action("Discover a good seed", lambda s: s.files.discover(),
                       lambda s: not s.workers.search.jobs),

    "toggle_solo": Action("Hear only this voice, or all again", _toggle_solo),
    "master_tempo": Action("Play slower or faster, and leave the song as it is",
                           lambda s, tempo: s.performance.set_tempo(tempo)),
    "reset_mix": Action("Take the master tempo and the mixer back to the song as it is written",
                        lambda s: s.performance.reset(), _has_layer),
    "master_volume": Action("How loud it plays here; exports are not changed",
                            lambda s, volume: s.player.set_volume(volume)),
    "nudge_master_volume": Action("Softer or louder",
                                  lambda s, change: s.player.set_volume(s.player.volume + change)),
    "output": Action("Choose the output", lambda s, spec: s.connections.set_output(spec)),

    "open": Action("Open", lambda s, *source: s.files.open(*source)),
    "save": Action("Save", lambda s, *path: s.files.save(*path)),
    "export": Action("Export, starting on a .mid", lambda s, *job: s.files.export(*job)),
    "copy": Action("Copy as RLE", lambda s, then: s.files.copy(then), _has_cells),
    "paste": Action("Paste RLE as a stamp", lambda s, text, then: s.files.paste(text, then)),
    "save_take": Action("Save the last ten minutes", lambda s: s.files.save_take(),
                        lambda s: s.player.capture),
}

QUEUED = {
    "clear": Action("Clear", _clear, _has_cells),
    "hold": Action("Keep the strip's cells alive in every generation, or free them",
                   lambda s: s.cells.hold_or_free(),
                   active=lambda s: universe_of(s.document.world).held.tile_count),
    "rule": Action("Choose the rule", lambda s, rule: s.cells.set_rule(rule)),
    "wrap": Action("Make the world a torus of this width and height",
                   lambda s, size: s.cells.set_wrap(size)),
    "toggle_wrap": Action("Wrap round the strip, or not", lambda s: s.cells.toggle_wrap()),
    "undo": Action("Undo", Studio.undo,
                   lambda s: s.document.can_undo or _is_waiting(s)),
    "redo": Action("Redo", Studio.redo, lambda s: s.document.can_redo),

    "style": Action("Choose the style", lambda s, name: s.settings.set_style(name)),
    "next_style": Action("Next style", lambda s: s.settings.next_style()),
    "voice": Action("The voice to edit", lambda s, index: s.document.select_voice(index)),
    "next_voice": Action("Next voice", _next_voice),
    "add_voice": Action("Add a voice", lambda s: s.settings.add_voice(),
                        lambda s: len(s.document.piece.voices) < limits.VOICES.high),
    "remove_voice": Action("Remove this voice", lambda s: s.settings.remove_voice(),
                           lambda s: len(s.document.piece.voices) > limits.VOICES.low),
    "toggle_mute": Action("Mute a voice, or bring it back", _toggle_mute),
    "keep_mix": Action("Write the master tempo and the mixer into the song",
                       lambda s: s.performance.keep(), _has_layer),
    "nudge_bpm": Action("Slower or faster tempo", _nudge_tempo),
    "nudge_last_column": Action("Fewer or more steps", _nudge_strip),

    "compose": Action("Make a song from the grid", _composing(ComposeAction.run),
                      lambda s: _has_music(s) and not s.workers.search.jobs),
    "mood": Action("The mood to compose in", _composing(ComposeAction.set_mood)),
    "song_style": Action("Compose the song again in a style", _composing(ComposeAction.set_style)),
    "seconds": Action("How long a composed song lasts", _composing(ComposeAction.set_seconds)),
    "as_loop": Action("Compose a loop: no intro or ending", _composing(ComposeAction.set_loop)),
    "new_take": Action("New take of this section", _retake,
                       lambda s: can_retake(s, s.song.place) and not s.workers.search.jobs),
    "retake_card": Action("New take of a section", _retake, lambda s: not s.workers.search.jobs),
    "take": Action("Go back to a take, with its edits", lambda s, n: s.compose.go_to_take(n),
                   lambda s: s.compose.takes.all),
    "drawing": Action("Back to your drawing, to change it and compose again. The song stays",
                      lambda s: s.select_card(None), lambda s: is_composed(s.document.song),
                      lambda s: s.document.on_drawing),
    "title": Action("Name the song", lambda s, title: s.song.set_title(title)),
    "keep": Action("Keep this as a song's section", lambda s: s.song.keep()),
    "card": Action("Put a section on the grid", lambda s, place: s.select_card(place), _has_song),
    "sketch": Action("Back to the sketch, where changes leave the sections alone",
                     lambda s: s.select_card(None), _has_song, lambda s: not _has_card(s)),
    "next_card": Action("Previous or next section", _select_neighbour, _has_song),
    "move_card": Action("Move the section", lambda s, way: s.song.nudge(way), _has_card),
    "drop_card": Action("Move a section", lambda s, *places: s.song.move(*places), _has_song),
    "lengthen": Action("Shorter or longer section", lambda s, way: s.song.lengthen(way), _has_card),
    "repeat": Action("Repeat the section at the end", lambda s: s.song.repeat(), _has_card),
    "rename": Action("Rename the section", lambda s, *name: s.song.rename(*name),
                     lambda s: _has_card(s) or s.inbox.busy),
    "delete": Action("Delete the section", lambda s: s.song.delete(), _has_card),
    "ending": Action("Add an ending", lambda s: s.song.add_ending(), _lacks_ending),
    "whole_song": Action("Make the panel's changes to every section", _toggle_whole_song, _has_song,
                         lambda s: s.settings.whole_song),
}
"""The actions that wait behind a slow edit. Each reads the document only when its turn comes."""
# fmt: on

ACTIONS = _IMMEDIATE | QUEUED
