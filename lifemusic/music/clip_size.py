"""Refusing a generation that is too long to hold, before any of its notes is made."""

from collections.abc import Iterator

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.music import mapping, playhead
from lifemusic.music.play_state import PlayState
from lifemusic.music.resolved_voice import ResolvedVoice


def check(voices: tuple[ResolvedVoice, ...], state: PlayState) -> None:
    """Refuse a generation with too many notes. Cells are read only if the settings allow that."""
    lead = voices[0]
    longest = 2 * lead.strip.width * lead.settings.repeats * lead.step_ticks
    most = sum((longest // voice.step_ticks + 1) * voice.strip.height for voice in voices)
    if most > limits.CELLS_PLAYED and sum(_cells_played(voices, state)) > limits.CELLS_PLAYED:
        raise InputError(
            f"generation {state.world.generation:,} is over the limit of a million cells and rests "
            "played in one generation; lower d, the rows or the repeats"
        )


def _cells_played(voices: tuple[ResolvedVoice, ...], state: PlayState) -> Iterator[int]:
    """Yield how many each voice plays, from the part of its loop that it is sure to go through."""
    ticks = 0
    for voice in voices:
        cells = voice.heard(*state.cells(state.strip(voice), voice.needs_births))
        columns = mapping.played_columns(cells, voice.trims)
        counts = cells.sum(axis=0).clip(1).tolist()
        lap = sorted(
            counts[at.column] for at in playhead.one_lap(columns, voice.settings.direction)
        )
        if voice.index == 0:
            ticks = len(lap) * voice.settings.repeats * voice.step_ticks
        if lap:
            laps, more = divmod(ticks // voice.step_ticks, len(lap))
            yield laps * sum(lap) + sum(lap[:more])
