"""Where notes go."""


class Output:
    """Takes MIDI messages. This one drops them; a port or a speaker overrides what it needs."""

    name = "no sound"

    @property
    def lead_s(self) -> float:
        """How long before its time a message should be sent."""
        return 0.0

    def send(self, message: bytes, due_s: float) -> None:
        """Sound a message at a time on `perf_counter`. Only the player's thread calls this."""

    def trouble(self) -> str | None:
        """Say what is wrong with the device, and try to mend it. Called about once a second."""
        return None

    def close(self, linger: bool = False) -> None:
        """Let go of the device. With `linger`, first let the last notes ring out."""
