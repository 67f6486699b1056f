"""How a route names a voice: by its name, which suits many pieces, or by its number."""

from collections.abc import Iterable, Sequence

from lifemusic.music.resolved_voice import ResolvedVoice
from lifemusic.playback.outputs.router import names_voice


def _has_namesake(voice: ResolvedVoice, voices: Sequence[ResolvedVoice]) -> bool:
    return sum(each.name.casefold() == voice.name.casefold() for each in voices) > 1


def name_for(voice: ResolvedVoice, voices: Sequence[ResolvedVoice]) -> str:
    """Return a voice's name if that is unique and not just its instrument's, else its number."""
    by_name = (voice.settings.name or voice.drums) and not _has_namesake(voice, voices)
    return voice.name.casefold() if by_name else str(voice.index + 1)


def replaced(
    names: Iterable[str], voice: ResolvedVoice, voices: Sequence[ResolvedVoice], by_route: bool
) -> list[str]:
    """Return the routes to remove when a voice gets a new route, or loses its own.

    A route by a name that other voices share is kept for them if a new route overrides it.
    """
    name = "" if by_route and _has_namesake(voice, voices) else voice.name
    return [each for each in names if names_voice(each, voice.index, name)]


def unmatched(names: Iterable[str], voices: Sequence[ResolvedVoice]) -> list[str]:
    """Return the routes that name none of the voices."""
    return [each for each in names if not any(names_voice(each, v.index, v.name) for v in voices)]
