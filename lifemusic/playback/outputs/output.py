"""The interface of an output, which takes timed MIDI messages."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar


class Output(ABC):
    """A destination for MIDI messages, open once made. Class attributes give its flag and label."""

    label: ClassVar[str] = ""
    """Its name in the window's menu."""
    flag: ClassVar[str] = ""
    """The option that asks for it, with the name of its target if it takes one."""
    help: ClassVar[str] = ""
    suffixes: ClassVar[tuple[str, ...]] = ()
    """If its target is a file, what that may end in."""
    is_port: ClassVar[bool] = False
    """Whether it leads to another program: then it opens quickly, and can be sent clock."""

    def __init__(self, spec: "OutputSpec") -> None:
        self.spec, self.name = spec, self.label
        self.device: str | None = None
        """What makes its sound, named alike in every run. Each device has its own latency."""

    @classmethod
    def targets(cls, midi_api: str | None) -> list[str | None]:
        """Return what the menu offers of this kind. None stands for the kind itself."""
        return [None]

    @classmethod
    def check(cls, spec: "OutputSpec") -> None:
        """Refuse a bad target at once, where opening is slow and happens in the background."""

    @classmethod
    def in_full(cls, spec: "OutputSpec") -> "OutputSpec":
        """Return a spec with the whole name of its target. This may block."""
        return spec

    def is_for(self, spec: "OutputSpec") -> bool:
        """Return whether opening a spec, given in full, would lead to the same device."""
        return spec == self.spec

    @property
    def lead_s(self) -> float:
        """How long before its time a message should be sent."""
        return 0.0

    def select_voice(self, index: int, name: str) -> None:
        """Name the voice of the next note-on, and of any program change before it."""

    @abstractmethod
    def send(self, message: bytes, due_s: float) -> None:
        """Sound a message at a time on the player's clock. One thread at a time calls this."""

    def poll_and_reconnect(self) -> str | None:
        """Return the device's problem, if any, and try to reconnect. Called about once a second."""
        return None

    def take_remark(self) -> str | None:
        """Return, once, a remark for the user, such as that a preset is missing."""
        return None

    def close(self, linger: bool = False) -> None:
        """Close the device. With `linger`, first let the last notes ring out.

        It may be called more than once.
        """


@dataclass(frozen=True)
class OutputSpec:
    """Which output the user asked for."""

    kind: type[Output]
    target: str | None = None
    midi_api: str | None = None

    @property
    def soundfont(self) -> Path | None:
        """The SoundFont that it plays, which exports then use too."""
        return Path(self.target) if self.target and ".sf2" in self.kind.suffixes else None

    def open(self) -> Output:
        return self.kind(self)


class Silent(Output):
    label = "no sound"
    flag = "--silent"
    help = "only animate"

    def send(self, message: bytes, due_s: float) -> None:
        pass
