"""The limit on the engines' working memory, which holds for the whole process."""

from lifemusic import limits
from lifemusic.errors import LifeMusicError

DEFAULT_MB = 1024
_limit_mb = DEFAULT_MB


class MemoryLimitError(LifeMusicError):
    """The job does not fit in the memory that the engines may use."""

    def __init__(self) -> None:
        super().__init__(
            f"this world does not fit in the engine's memory limit of {_limit_mb:,} MB; "
            "raise it with --max-memory"
        )


def set_max_memory(megabytes: int) -> None:
    """Set how much memory the engines may use. They collect garbage to stay below it."""
    global _limit_mb
    _limit_mb = limits.MEMORY_MB.check(megabytes)


def limit_bytes() -> int:
    return _limit_mb << 20


def require(size_bytes: int) -> None:
    if size_bytes > limit_bytes():
        raise MemoryLimitError
