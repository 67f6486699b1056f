"""A clip is one generation's notes, and `make_clip` the one pure function that makes them.

Live playback and every export take their notes from here, so what is exported is what was heard.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from lifemusic.music import articulation, clip_size, mapping, playhead, theme_changes
from lifemusic.music.controls import controls_of, with_unset
from lifemusic.music.no_chord import without_backing_in_rests
from lifemusic.music.note import Chord, ControlChange, Note
from lifemusic.music.part import Part, Placement, Reading
from lifemusic.music.play_state import PlayState, Resume
from lifemusic.music.resolved_voice import ResolvedVoice, drawn, resolved_voices
from lifemusic.music.roles.table import player
from lifemusic.music.step import Playhead
from lifemusic.piece.piece import Piece
from lifemusic.piece.section import VoiceId
from lifemusic.piece.theme import PEDAL
from lifemusic.theory.timing import Context, TempoMap

VoiceKey = tuple[VoiceId, bool]
"""What a track or a staff belongs to: a voice, and whether it is playing drums."""


@dataclass(frozen=True, eq=False)
class Clip:
    """One generation's notes, in order. They start from `state.tick` on and before `end_tick`."""

    state: PlayState
    context: Context
    end_tick: int
    parts: tuple[Part, ...]
    notes: tuple[Note, ...]
    placement: Placement | None = None
    """In a song, the section that it is part of."""
    ramp: tuple[tuple[int, float], ...] = ()
    """The tick and the bpm of each change of tempo after its start."""
    controls: tuple[ControlChange, ...] = ()
    """What its voices set, in order. One comes before the notes that start on its tick."""

    @cached_property
    def control_changes(self) -> list[ControlChange]:
        """Its `controls`, with those that undo whatever was played before."""
        ringing = [note for note in self.state.ringing if note.voice < len(self.parts)]
        return with_unset(self.controls, [*ringing, *self.notes], self.state.tick)

    @property
    def tempos(self) -> tuple[tuple[int, float], ...]:
        return (self.state.tick, self.context.bpm), *self.ramp

    @property
    def chords(self) -> list[Chord]:
        """The first voice's chords, with those of the tune's other tracks."""
        tracks = (part.chords for part in self.parts[1:] if part.voice.tracks)
        columns = zip(self.parts[0].chords, *tracks, strict=False)
        return [tuple(sorted({pitch for chord in each for pitch in chord})) for each in columns]

    @property
    def voices(self) -> dict[VoiceKey, ResolvedVoice]:
        """The voices in order, each under a key that it keeps throughout a song."""
        voices = [part.voice for part in self.parts]
        ids = self.placement.voice_ids if self.placement else range(len(voices))
        return {(each, voice.drums): voice for each, voice in zip(ids, voices, strict=True)}

    @property
    def opens_section(self) -> bool:
        return self.placement is not None and self.placement.tick == self.state.tick


def make_clip(
    piece: Piece, state: PlayState, end_tick: int | None = None, placement: Placement | None = None
) -> Clip:
    """Return the notes of one generation.

    With `end_tick` the first voice is cut there, or rests until then, and no note rings past.
    """
    context, lead = state.context(piece), lead_part(piece, state, placement)
    if end_tick is not None:
        steps = (step for step in lead.steps if lead.voice.onset(context, step.tick) < end_tick)
        lead = replace(lead, end_tick=end_tick, steps=tuple(steps))
    if state.resume:
        state = replace(state, tick=lead.tick, resume=None)
    parts: tuple[Part, ...] = (lead,)
    for voice in resolved_voices(piece)[1:]:
        parts += (_part(voice, state, context, parts, placement),)
    notes = [
        note
        for part in parts
        if part.voice.settings.volume and not part.voice.settings.mute
        for note in theme_changes.pedalled(struck(part, context), part, context)
    ]
    if end_tick is not None:
        notes = [note._replace(end_tick=min(note.end_tick, end_tick)) for note in notes]
    notes = without_backing_in_rests(notes, parts, context)
    notes_in_order = articulation.without_overlaps(notes, state.ringing)
    controls = controls_of(parts, (*state.ringing, *notes_in_order), context)
    (_, bpm), *ramp = theme_changes.tempos(lead, context)
    context = context._replace(bpm=bpm)
    return Clip(state, context, lead.end_tick, parts, notes_in_order, placement, (*ramp,), controls)


def struck(part: Part, context: Context) -> Iterator[Note]:
    """Yield a part's notes for as long as their keys are down, whatever the pedal does."""
    voice, steps = part.voice, part.steps
    return articulation.articulated(voice, part.strip, steps, part.born, context, part.end_tick)


def without_pedal(clip: Clip) -> list[Note]:
    """Return a clip's notes, each ending when its key comes up."""
    pedalled = (p for p in clip.parts if any(each.kind == PEDAL for each in p.voice.changes))
    ends = {
        (n.voice, n.tick, n.pitch): n.end_tick for p in pedalled for n in struck(p, clip.context)
    }
    return [
        n._replace(end_tick=min(n.end_tick, end))
        if (end := ends.get((n.voice, n.tick, n.pitch)))
        else n
        for n in clip.notes
    ]


def lead_part(piece: Piece, state: PlayState, placement: Placement | None = None) -> Part:
    """Return the first voice's part, which decides how long the generation lasts."""
    clip_size.check(resolved_voices(piece), state)
    return _part(resolved_voices(piece)[0], state, state.context(piece), (), placement)


def _part(
    voice: ResolvedVoice,
    state: PlayState,
    context: Context,
    earlier: tuple[Part, ...],
    placement: Placement | None,
) -> Part:
    strip, settings = state.strip(voice), voice.settings
    alive, born = state.cells(strip, voice.needs_births)
    cells = voice.heard(alive, born)
    if state.planted and not voice.tracks:
        cells = cells & ~drawn(state.planted, strip)
    lap = playhead.one_lap(mapping.played_columns(cells, voice.trims), settings.direction)
    if earlier:
        lead = earlier[0]
        tick, end_tick = lead.tick, lead.end_tick
        if voice.tracks:  # The tracks of a tune keep together.
            route = [(step.tick, step.playhead) for step in lead.steps]
            cells = cells & bool(voice.theme)
        else:
            route = playhead.looping_route(voice, lap, context, tick, end_tick)
    else:
        tick = _start_tick(voice, lap, state)
        route = playhead.leading_route(voice, lap, tick)
        end_tick = tick + (len(route) * voice.step_ticks or context.meter.beat_ticks)
    before = state.last_chords[voice.index] if voice.index < len(state.last_chords) else ()
    read = player(voice) if settings.role else mapping.steps
    steps = read(Reading(voice, cells, route, context, before, earlier, placement)) if route else ()
    return Part(voice, strip, tick, end_tick, steps, born)


def _start_tick(voice: ResolvedVoice, lap: list[Playhead], state: PlayState) -> int:
    if state.resume is None:
        return state.tick
    route = playhead.leading_route(voice, lap, 0)
    passed = playhead.steps_before(route, state.resume.playhead, voice.settings.direction)
    return state.resume.tick - passed * voice.step_ticks


def resume_state(playing: Clip, tick: float, piece: Piece) -> PlayState:
    """Return the state that takes up a clip at the step being played, for a changed piece.

    The clip that it gives is whole, as if the change had always been there, and the sequencer skips
    what is past. So a change that does not touch the notes gives the very same clip.
    """
    lead, step_ticks = playing.parts[0], resolved_voices(piece)[0].step_ticks
    step = lead.step_at(tick)
    if step is None:
        return playing.state
    at = step.tick
    if step_ticks != lead.voice.step_ticks:
        at -= (at - playing.context.origin_tick) % step_ticks
    return replace(playing.state, resume=Resume(at, step.playhead))


def with_tempo(clips: Iterable[Clip]) -> Iterator[tuple[Clip, TempoMap]]:
    """Yield each clip with a map that holds from the clip before. The first starts at 0 s."""
    tempo, since = None, 0
    for clip in clips:
        tempo = (
            tempo.since(since) if tempo else TempoMap.starting(clip.state.tick, 0, clip.context.bpm)
        )
        for tick, bpm in clip.tempos:
            tempo = tempo.changed(tick, bpm)
        yield clip, tempo
        since = clip.state.tick
