"""Which voices get a stem, and a file name for each that is safe and distinct on any system."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path

from lifemusic.piece import form
from lifemusic.piece.piece import Piece
from lifemusic.piece.section import VoiceId, section_voices, voice_ids
from lifemusic.piece.voice import Voice, voice_name

_MOST_BYTES = 60  # Of a voice's part of a name. File systems allow 255 in all.


def stems_of(piece: Piece, places: slice, mix: Path) -> dict[VoiceId, Path]:
    """Return a file beside `mix` for each voice. Of a song, only some places in its form count.

    A voice that is muted throughout gets no file, but keeps its name from the others.
    """
    names, heard = dict[VoiceId, str](), set[VoiceId]()
    for identity, voice in _voices(piece, places):
        names.setdefault(identity, _safe(voice_name(voice)))
        if voice.volume and not voice.mute:
            heard.add(identity)
    stems, taken = {}, set[str]()
    for identity, name in names.items():
        numbered = chain([name], (f"{name}-{n}" for n in count(2)))
        free = next(each for each in numbered if _folded(each) not in taken)
        taken.add(_folded(free))
        if identity in heard:
            # After the mix's name and a hyphen, not even CON or NUL means anything to Windows.
            stems[identity] = mix.with_stem(f"{mix.stem}-{free}")
    return stems


def _voices(piece: Piece, places: slice) -> Iterator[tuple[VoiceId, Voice]]:
    if not piece.form:
        yield from enumerate(piece.voices)
        return
    for name in dict.fromkeys(entry.name for entry in form.entries(piece.form)[places]):
        section = piece.sections[name]
        voices = section_voices(section, piece.voices)
        yield from zip(voice_ids(section, piece.voices), voices, strict=True)


def _safe(name: str) -> str:
    """Return a name's letters, accents and digits in any script, with hyphens for the rest."""
    kept = (c if unicodedata.category(c)[0] in "LMN" or c == "_" else "-" for c in name)
    text = re.sub("-+", "-", unicodedata.normalize("NFC", "".join(kept))).lstrip("-")
    return text.encode()[:_MOST_BYTES].decode(errors="ignore").rstrip("-") or "voice"


def _folded(name: str) -> str:
    """Return what two names share if a file system may take one for the other."""
    return unicodedata.normalize("NFKD", name.upper().casefold())
