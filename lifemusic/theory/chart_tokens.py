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
    | {"∅": "ø", "\r": "\n"}
)
_COUNT = r"(?:[xX*] ?[0-9]{1,9}|[0-9]{1,9}[xX])"
_ALTERATIONS = (
    r"(?: (?=\((?:[#b+-][0-9]|add|no|omit|sus|maj)))?\((?![xX*]|[0-9]+[xX])[^()|\n]{1,40}\)"
)
_WORD = r"(?:(?![xX*][0-9]|->)[^\s,;|\[\]():>])++"
_TOKEN = re.compile(
    rf"""(?P<close>:\|\|?(?!:)|:(?=\|\|?:))|(?P<open>\|\|?:)|(?P<bar>\|[|\]]?)|(?P<line>\n)
    |(?P<ending>\[?[12]\.(?![0-9]))
    |(?P<times>\({_COUNT}\)|{_COUNT}(?![^\s,;|:)]))|(?P<start>\()|(?P<end>\))
    |\[(?P<shared>[^\[\]]*+)\]|(?P<beat>-?>|[-/]|\.(?![^\s|]))
    |(?P<chord>{_WORD}(?:{_ALTERATIONS}|{_WORD})*+)(?::(?!\|)(?P<length>[^\s,|\[\]():]*+))?
    |(?P<other>[^\s,;])""".replace("\n    ", "")
)
_BEFORE_A_NAME = re.compile(r"-(?=[A-Ha-hN]|[#b]?[IViv])")
_BEFORE_A_NUMBER = re.compile(r"-(?=[#b]?[1-7]|N)")
_BEATS = re.compile(r"(//+|/$|\.\.+)")
_BEATS_OR_DASHES = re.compile(r"(//+|/$|\.\.+|--+|-(?=[A-Ha-hNIViv]|$)|(?<=\b[1-7])-)")


class Token(NamedTuple):
    kind: str
    """A group's name in `_TOKEN`."""
    names: tuple[str, ...] = ()
    """The chord, or those in brackets."""
    text: str = ""
    """A chord's length, a number of times, an ending's number, or the sign as it was typed."""
    is_joined: bool = False
    """Whether a number of times follows a chord with no space, as in C*2."""


def tokens_of(text: str) -> list[Token]:
    text = text.replace("˚", "°")  # NFKC would make it a space and an accent.
    tidy = "".join(unicodedata.normalize("NFKC", each) for each in text)
    tidy = re.sub("(?<=[A-G])♮", "", tidy.translate(_SIGNS))
    tidy = tidy.replace("./.", "%").replace("(N.C.)", "N.C.")
    tokens, count = list[Token](), 0
    for match in _TOKEN.finditer(tidy):
        for token in _tokens(match):
            tokens.append(token)
            count = limits.CHORDS.check(count + len(token.names))
    return tokens


def without_labels(tokens: list[Token]) -> list[Token]:
    """Leave out rehearsal marks: a letter in brackets, alone between bar lines or on a line."""
    kinds, kept = ["line", *(each.kind for each in tokens), "line"], []
    edges = {"line", "bar", "open", "close"} if "chord" in kinds else set()
    for before, token, after in zip(kinds, tokens, kinds[2:], strict=False):
        is_letter = token.kind == "shared" and re.fullmatch("[A-G]", " ".join(token.names))
        kept.append(Token("line") if is_letter and {before, after} <= edges else token)
    return kept


def _tokens(match: re.Match[str]) -> Iterator[Token]:
    if word := match["chord"]:
        *others, last = _chords_and_beats(word)
        if match["length"] == "":
            raise InputError(f"{word[:40]!r} has a colon but no length; give bars, as in C:2")
        if match["length"] and not last.names:
            raise InputError(f"{word[:40]!r} has both beats and a length; write it like C:2")
        yield from others
        yield last._replace(text=match["length"] or last.text)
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
        is_joined = bool(match["times"]) and match.string[match.start() - 1].isalnum()
        yield Token(match.lastgroup or "", (), "-" if ">" in text else text, is_joined)


def _chords_and_beats(word: str) -> Iterator[Token]:
    """Split C//G or C-G-. A dash that is doubled or comes last does not make these minor."""
    has_dashes = ("--" in word or word.endswith("-")) and _between_dashes(word) != [word]
    has_dashes |= word.endswith("--")
    for n, part in enumerate((_BEATS_OR_DASHES if has_dashes else _BEATS).split(word)):
        if n % 2:
            yield from (Token("beat", text=sign) for sign in part)
        elif part:
            yield from (Token("chord", (name,)) for name in _between_dashes(part))


def _between_dashes(word: str) -> list[str]:
    """Split C-G-Am, but not C-7 or Cm7-5."""
    if is_symbol(word) and not (word[0].isdigit() and word.count("-") > 1):
        return [word]
    return (_BEFORE_A_NUMBER if re.match("[#b]?[1-7]", word) else _BEFORE_A_NAME).split(word)
