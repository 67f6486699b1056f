"""The performance: changes to the layer. They make no step of undo, and are not saved."""

from dataclasses import replace

from lifemusic.limits import Limit
from lifemusic.piece.piece import Piece
from lifemusic.studio.document import Document
from lifemusic.studio.layer import Layer, Name, names_in
from lifemusic.studio.transport import Transport

TEMPO = Limit("the master tempo", 0.5, 2)


class Performance:
    """The master tempo and the mixer's settings. Only `keep` writes them into the song."""

    def __init__(self, document: Document, transport: Transport) -> None:
        self._document, self._transport = document, transport
        self._song: Piece | None = None
        self._names: tuple[object, list[Name]] = None, []

    @property
    def tempo(self) -> float:
        return self._transport.layer.tempo

    def as_played(self, bpm: float) -> float:
        """Return a tempo of the piece on the grid. The master tempo acts only on a section."""
        return bpm * self.tempo if self._document.section else bpm

    @property
    def neutral(self) -> bool:
        """Whether the song is heard as it is written."""
        return self._transport.layer.neutral

    def _change(self, layer: Layer) -> None:
        transport, before = self._transport, self._transport.layer
        if layer != before:
            transport.set_layer(layer)
            if layer.tempo != before.tempo:
                transport.offer_tempo()

    def set_tempo(self, tempo: float) -> None:
        tempo = round(TEMPO.clamp(float(tempo)), 9)
        self._change(replace(self._transport.layer, tempo=tempo))

    def nudge_tempo(self, change: float, shared_bpm: float | None) -> None:
        """Make the song's own tempo some bpm faster, or the one that is shared with Link."""
        if shared_bpm:
            self.set_tempo((shared_bpm + change) / self._document.piece.bpm)
        else:
            bpm = self._document.song.bpm
            self.set_tempo((round(bpm * self.tempo - bpm, 4) + change + bpm) / bpm)

    def _name(self, index: int) -> Name | None:
        snapshot = self._document.snapshot
        if self._names[0] is not snapshot:  # Each fader asks in every frame.
            song = snapshot.song
            self._names = snapshot, names_in(song, song.sections.get(snapshot.section or ""))
        names = self._names[1]
        return names[index] if index < len(names) else None

    def get(self, index: int, key: str) -> float | None:
        """Return what the layer does to one setting of a voice on the grid, if anything."""
        name = self._name(index)
        return self._transport.layer.mix.get((name, key)) if name else None

    def put(self, index: int, key: str, amount: float | None) -> None:
        layer = self._transport.layer
        if name := self._name(index):
            mix = {each: old for each, old in layer.mix.items() if each != (name, key)}
            self._change(replace(layer, mix=mix if amount is None else mix | {(name, key): amount}))

    def reset(self) -> None:
        self._change(Layer())

    def keep(self) -> None:
        """Write the layer into the song, which sounds the same afterwards."""
        document, transport = self._document, self._transport
        document.set_song(transport.layer.over_song(document.song), document.section)
        transport.layer = Layer()
        transport.revise_now()

    def update(self) -> None:
        """Forget the voices that the song no longer has."""
        song, layer = self._document.song, self._transport.layer
        if layer.mix and song is not self._song:
            self._song = song
            names = {n for each in (None, *song.sections.values()) for n in names_in(song, each)}
            mix = {each: amount for each, amount in layer.mix.items() if each[0] in names}
            self._change(replace(layer, mix=mix))
