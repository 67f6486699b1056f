"""An output that discards every message."""

from lifemusic.playback.outputs.output import Output


class Silent(Output):
    label = "no sound"
    flag = "--silent"
    help = "only animate"

    def send(self, message: bytes, due_s: float) -> None:
        pass
