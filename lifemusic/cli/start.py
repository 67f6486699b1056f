"""The piece that the parsed arguments name, and the state that it starts from."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import fields

from lifemusic.analysis import strip_hints
from lifemusic.cli.messages import progress, say
from lifemusic.errors import InputError
from lifemusic.formats import sources
from lifemusic.formats.sources import Opened, Options
from lifemusic.music import song, timeline
from lifemusic.music.clip import Clip
from lifemusic.music.play_state import PlayState
from lifemusic.music.song import Song, SongStart
from lifemusic.piece.piece import PIECE_SETTINGS, Piece, titled
from lifemusic.piece.voice import VOICE_SETTINGS

_VOICE_FLAGS = [key for key, setting in VOICE_SETTINGS.items() if setting.flag is not None]


def options(args: Namespace) -> Options:
    given = {key: value for key, value in vars(args).items() if value is not None}
    return Options(
        **{field.name: given[field.name] for field in fields(Options) if field.name in given},
        piece={key: given[key] for key in PIECE_SETTINGS if key in given},
        voice={key: given[key] for key in _VOICE_FLAGS if key in given},
    )


def opened(args: Namespace, to_compose: bool = False) -> Opened:
    """Open the SOURCE or --notes with the options applied, and print the remarks."""
    if args.source is None and args.notes is None:
        raise InputError(f"name a SOURCE, as in `lifemusic {args.command} glider`, or use --notes")
    if args.source is not None and args.notes is not None:
        raise InputError("--notes takes the place of SOURCE; give only one of them")
    result = sources.open_source(args.source, options(args), to_compose)
    for remark in result.remarks:
        say(remark)
    first = getattr(args, "first", None)
    if isinstance(first, str) and not result.piece.form:
        raise InputError(
            f"--from: {first[:40]!r} is not a whole number, and only a song has sections"
        )
    if result.piece.form and getattr(args, "generations", None):
        say("-n has no effect on a song, which is played whole")
    return result._replace(piece=titled(result.piece, getattr(args, "title", None)))


def checked_first(piece: Piece, args: Namespace) -> int:
    """Return the first generation, or a song's first place in its form. Refuse one out of range."""
    if piece.form:
        return song.place_of(piece, str(args.first)) if args.first else 0
    timeline.last_generation(args.first or 0, args.generations)
    return args.first or 0


def clips(piece: Piece, args: Namespace, count: int) -> Iterator[Clip]:
    """Yield the clips of a song, or of `count` generations, starting at --from."""
    if piece.form:
        return Song(piece).clips(SongStart(checked_first(piece, args)))
    timeline.checked_span(args.first or 0, count)
    return timeline.clips(piece, first_state(piece, args.first or 0), count)


def warn_of_skipped_revivals(piece: Piece, generation: int) -> None:
    if piece.revive and generation > timeline.LONGEST_WALK:
        say(
            f"a jump of over {timeline.LONGEST_WALK:,} generations "
            "leaves out the revivals on the way"
        )


def first_state(piece: Piece, generation: int) -> PlayState:
    """Return the state at a generation, with a remark if no strip holds a live cell."""
    warn_of_skipped_revivals(piece, generation)
    with progress(f"going to generation {generation:,}") as report:
        state = timeline.state_at(piece, generation, report)
    if unheard := strip_hints.outside_strips(piece, state):
        corner = (
            "{},{}".format(*strip_hints.audible_corner(piece, state)) if generation == 0 else "X,Y"
        )
        say(f"{unheard}; move them with --at {corner}, or add --follow")
    return state
