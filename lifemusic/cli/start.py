"""From parsed arguments to a piece and the state that it starts from."""

from argparse import Namespace
from dataclasses import fields

from lifemusic.analysis import strip_hints
from lifemusic.cli.messages import progress, say
from lifemusic.errors import InputError
from lifemusic.formats import sources
from lifemusic.formats.sources import Opened, Options
from lifemusic.music import timeline
from lifemusic.music.piece import PIECE_SETTINGS, Piece
from lifemusic.music.play_state import PlayState
from lifemusic.music.voice import VOICE_SETTINGS


def options(args: Namespace) -> Options:
    given = {key: value for key, value in vars(args).items() if value is not None}
    return Options(
        **{field.name: given[field.name] for field in fields(Options) if field.name in given},
        piece={key: given[key] for key in PIECE_SETTINGS if key in given},
        voice={key: given[key] for key in VOICE_SETTINGS if key in given},
    )


def opened(args: Namespace) -> Opened:
    if args.source is None and args.notes is None:
        raise InputError(f"name a SOURCE, as in `lifemusic {args.command} glider`, or use --notes")
    if args.source is not None and args.notes is not None:
        raise InputError("--notes takes the place of SOURCE; give only one of them")
    result = sources.open_source(args.source, options(args))
    for remark in result.remarks:
        say(remark)
    return result


def warn_of_skipped_revivals(piece: Piece, generation: int) -> None:
    if piece.revive and generation > timeline.LONGEST_WALK:
        say(
            f"a jump of over {timeline.LONGEST_WALK:,} generations "
            "leaves out the revivals on the way"
        )


def first_state(piece: Piece, generation: int) -> PlayState:
    """Go to a generation, and say so if none of it can be heard."""
    warn_of_skipped_revivals(piece, generation)
    with progress(f"going to generation {generation:,}") as report:
        state = timeline.state_at(piece, generation, report)
    if unheard := strip_hints.outside_strips(piece, state):
        corner = (
            "{},{}".format(*strip_hints.audible_corner(piece, state)) if generation == 0 else "X,Y"
        )
        say(f"{unheard}; move them with --at {corner}, or add --follow")
    return state
