"""Port names: our own, and matching a name against the ports that exist."""

import re
import sys
from collections.abc import Collection

from lifemusic.errors import InputError

CLIENT = "lifemusic"
INPUT_LABEL = f"{CLIENT} in"

_CHANGING = {
    "alsa": r" \d+:\d+$| \(\d+(:\d+)?\)",  # The address, and the process that FluidSynth adds.
    "winmm": r" \d+$",  # The place in the list.
}
_HOW_TO_GET_ONE = {
    "darwin": "start a synth, or turn on the IAC Driver in Audio MIDI Setup",
    "win32": "plug in a device, or make a port with loopMIDI",
}


def is_our_input(name: str) -> bool:
    return bool(re.fullmatch(rf"{CLIENT}(-\d+)?:{INPUT_LABEL}( \d+:\d+)?", name))


def matching(wanted: str, known: Collection[str]) -> str:
    """Return the port with this exact name, or the only one that it is part of."""
    found = [wanted] if wanted in known else [n for n in known if wanted.lower() in n.lower()]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{wanted!r} matches several ports; name one of: {', '.join(found)}")
    if known:
        raise InputError(f"no MIDI port matches {wanted!r}; name one of: {', '.join(known)}")
    advice = _HOW_TO_GET_ONE.get(sys.platform, "start a synth, ALSA or JACK first")
    raise InputError(f"no MIDI port matches {wanted!r}, and none was found; {advice}")


def namesakes(name: str, known: Collection[str], system: str) -> list[str]:
    """Return the ports whose names differ from this one only in what changes between runs."""
    changing = re.compile(_CHANGING.get(system, ""))
    return [each for each in known if changing.sub("", each) == changing.sub("", name)]


def lasting(name: str) -> str:
    """Return a port's name without what changes between runs."""
    return re.sub(_CHANGING["winmm" if sys.platform == "win32" else "alsa"], "", name)


def found_again(name: str, known: Collection[str]) -> str | None:
    """Return the port that had this name in an earlier run, or the only one that it is part of."""
    same = [each for each in known if lasting(each) == lasting(name)]
    found = [name] if name in known else same or [n for n in known if name.lower() in n.lower()]
    return found[0] if len(found) == 1 else None


def foreign(names: Collection[str]) -> list[str]:
    """Return the names without lifemusic's own ports, which would make a feedback loop."""
    return [name for name in names if not re.match(rf"{CLIENT}(-\d+)?(:|$)", name)]
