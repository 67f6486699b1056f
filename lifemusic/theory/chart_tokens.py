"""A chord chart's text, cut into chords and signs."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from lifemusic import limits
from lifemusic.errors import InputError
from lifemusic.theory.chart_symbols import is_symbol

_SIGNS = str.maketrans(
    {"♯": "#", "♭": "b", "×": "x", "𝄆": "|:", "𝄇": ":|", "𝄎": "%", "‖": "|", "│": "|", "→": " - "}
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
    | dict.fromkeys("\u200b\ufeff", "")
    | {"\r": "\n"}
)
_COUNT = r"(?:[xX*] ?[0-9]{1,9}|[0-9]{1,9}[xX])"
_ALTERATIONS = (
    r"(?: (?=\((?:[#b+-][0-9]|add|no|omit|sus|maj)))?\((?![xX*]|[0-9]+[xX])[^()|\n]{1,40}\)"
)
_WORD = r"(?:(?![xX*][0-9]|->)[^\s,;|\[\]():>])++"
_TOKEN = re.compile(
    rf"""(?P<close>:\|\|?(?!:)|:(?=\|\|?:))|(?P<open>\|\|?:)|(?P<bar>\|\]?)|(?P<line>\n)
    |(?P<ending>\[?[12]\.(?![0-9]))
    |(?P<times>\({_COUNT}\)|{_COUNT}(?![^\s,;|:)]))|(?P<start>\()|(?P<end>\))
    |\[(?P<shared>[^\[\]]*+)\]|(?P<beat>-?>|[-/]|\.(?![^\s|]))
    |(?P<chord>{_WORD}(?:{_ALTERATIONS}|{_WORD})*+)(?::(?!\|)(?P<length>[^\s,|\[\]():]*+))?
    |(?P<other>[^\s,;])""".replace("\n    ", "")
)
_BEFORE_A_NAME = re.compile(r"-(?=[A-Ha-hN]|[#b]?[IViv])")
_BEFORE_A_NUMBER = re.compile(r"-(?=[#b]?[1-7]|N)")


class Token(NamedTuple):
    kind: str
    """A group's name in `_TOKEN`."""
    names: tuple[str, ...] = ()
    """The chord, or those in brackets."""
    text: str = ""
    """A chord's length, a number of times, an ending's number, or the sign for a beat."""


def tokens_of(text: str) -> list[Token]:
    tidy = "".join(unicodedata.normalize("NFKC", each) for each in text).translate(_SIGNS)
    tidy = tidy.replace("./.", "%")
    tokens, count = list[Token](), 0
    for match in _TOKEN.finditer(tidy):
        for token in _tokens(match):
            tokens.append(token)
            count = limits.CHORDS.check(count + len(token.names))
    return tokens


def _tokens(match: re.Match[str]) -> Iterator[Token]:
    if word := match["chord"]:
        bare = word.rstrip("/")
        *others, last = _between_dashes(bare)
        yield from (Token("chord", (name,)) for name in others)
        if match["length"] == "":
            raise InputError(f"{word[:40]!r} has a colon but no length; give bars, as in C:2")
        yield Token("chord", (last,), match["length"] or "")
        yield from [Token("beat", text="/")] * (len(word) - len(bare))
    elif match["shared"] is not None or match[0] in ("[", "]"):
        inner = tokens_of(match["shared"] or "")
        names = tuple(name for each in inner for name in each.names)
        if not names or any(each.text not in ("", "-") for each in inner):
            raise InputError("brackets must hold the chords of one bar, as in [C G]")
        yield Token("shared", names)
    elif match["other"]:
        raise InputError(f"the chords cannot hold {match[0]!r} there; write them like | C | Am G |")
    else:
        text = re.sub("[^0-9]", "", match[0]) if match["times"] or match["ending"] else match[0]
        yield Token(match.lastgroup or "", text="-" if ">" in text else text)


def _between_dashes(word: str) -> list[str]:
    """Split C-G-Am, but not C-7 or Cm7-5."""
    if is_symbol(word) and not (word[0].isdigit() and word.count("-") > 1):
        return [word]
    return (_BEFORE_A_NUMBER if re.match("[#b]?[1-7]", word) else _BEFORE_A_NAME).split(word)
