"""Arranging a song: keeping sections, and selecting, ordering and changing their cards."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from lifemusic.editing import arrangement
from lifemusic.errors import InputError
from lifemusic.music.song import Song
from lifemusic.piece.form import Entry
from lifemusic.piece.piece import Piece, theme_of
from lifemusic.piece.section import Section
from lifemusic.playback.lookahead import Mode
from lifemusic.studio.document import Document
from lifemusic.studio.generations import Generations
from lifemusic.studio.inbox import Inbox
from lifemusic.studio.notices import Notices
from lifemusic.studio.outline import Outline, outline
from lifemusic.studio.transport import Transport
from lifemusic.studio.worker import Worker


class SongEditor:
    """The selected card, and the edits of a song's form and sections."""

    def __init__(
        self,
        document: Document,
        transport: Transport,
        generations: Generations,
        inbox: Inbox,
        worker: Worker,
        notices: Notices,
    ) -> None:
        self._document, self._transport, self._generations = document, transport, generations
        self._inbox, self._worker, self._say = inbox, worker, notices.say
        self.outline = Outline(document.song, (), 0)
        """The cards. They lag a change to the song until the worker has caught up."""
        self._outlined: Piece | None = None
        self._place = 0
        self._wanted: int | None = None  # A card to put on the grid, once it is in the outline.
        transport.rewind_section = self._rewind

    @property
    def busy(self) -> bool:
        return self._wanted is not None or self._document.song is not self._outlined

    @property
    def minutes(self) -> str:
        """The song's length, as it is heard."""
        return self.outline.minutes(self._transport.layer.tempo)

    @property
    def entries(self) -> list[Entry]:
        return arrangement.entries_of(self._document.song)

    @property
    def place(self) -> int | None:
        """The card that is on the grid, or None for the sketch."""
        heard, entries, shown = self._transport.position, self.entries, self._document.entry
        if heard and heard.clip.placement:
            self._place = heard.clip.placement.number
        if self._wanted is not None and self._wanted < len(entries):
            return self._wanted
        places = [i for i, entry in enumerate(entries) if entry == shown] or [
            i for i, entry in enumerate(entries) if entry.name == self._document.section
        ]
        if not places:
            return None
        if self._place not in places:
            self._place = places[0]
        return self._place

    @property
    def section(self) -> Section | None:
        name = self._document.section
        return self._document.song.sections[name] if name else None

    @property
    def has_ending(self) -> bool:
        entries = self.entries
        return bool(entries) and self._document.song.sections[entries[-1].name].ending

    def select(self, place: int | None) -> None:
        """Put a card on the grid, or with None the sketch. A playing song jumps to that card."""
        self._generations.cancel()
        self._transport.end_pause()
        if place is None or not 0 <= place < len(self.entries):
            self._transport.stop_song()
            self._inbox.apply(self._show_sketch)
        elif self._transport.playing is Mode.SONG:
            self._wanted = None
            self._transport.launch(place)
        else:
            self._inbox.apply(partial(self._request, place))
            self.update()

    def _request(self, place: int) -> None:
        """Ask for a card to be put on the grid, once the outline has it."""
        self._wanted = place

    def _show_sketch(self) -> None:
        self._wanted = None
        self._document.show_sketch()
        self._attach()

    def _attach(self) -> None:
        """Make the music follow what is on the grid."""
        self._transport.attached = True
        self._transport.revise()

    def _rewind(self) -> None:
        """Show the section's earliest generation, so that drawing does not move its start."""
        entry, song = self._document.entry, Song(self._document.song)
        if entry is None:
            return
        cards = self.outline.cards if self.outline.song is song.piece else ()
        known = next((card.state for card in cards if card.place.entry == entry), None)
        state = known or song.earliest_state(entry)
        self._document.show_section(entry, song.section_piece(entry.name), state)

    def _card_has_moved(self, before: Piece | None) -> bool:
        """Whether a change, other than a drawing, has left the wrong generation on the grid."""
        entry, now = self._document.entry, self.section
        old = before.sections.get(entry.name) if before and entry else None
        if not (old and now) or self._transport.playing is Mode.SONG:
            return False
        return entry not in self.entries or (
            old.world is now.world and old.earliest != now.earliest
        )

    def update(self) -> None:
        song = self._document.song
        if song is not self._outlined:
            if self._card_has_moved(self._outlined):
                self._wanted = self.place
            self._outlined = song
            self._worker.cancel(hidden_too=True)
            if song.form:
                self._worker.submit(lambda progress: outline(song, progress), self._keep_outline)
            else:
                self.outline = Outline(song, (), 0)
        if self._wanted is None or self._inbox.busy or self._worker.jobs:
            return
        place, self._wanted = self._wanted, None
        if self._transport.playing is Mode.SONG:  # That shows its sections itself.
            return
        if self.outline.song is song and place < len(self.outline.cards):
            card, self._place = self.outline.cards[place], place
            self._document.show_section(card.place.entry, card.place.piece, card.state)
            self._attach()

    def _keep_outline(self, found: Outline) -> None:
        self.outline = found

    def _set(self, song: Piece, gesture: object = None) -> None:
        name = self._document.section
        if song.drawing and not song.form:  # Its last card has gone.
            song = replace(song.drawing, choices=song.choices)
        self._document.set_song(song, name if name in song.sections else None, gesture)
        self._transport.revise()

    def keep(self) -> None:
        """Add what is sounding, or else what is on show, as a section."""
        heard, document = self._transport.position, self._document
        state = heard.clip.state if heard and not self._transport.attached else document.state
        song, is_loop = document.song, self._transport.playing is Mode.LOOP
        section = arrangement.kept(song, document.piece, state, is_loop)
        if document.on_drawing and section.tune is None:  # Or it would take the song's theme.
            section = replace(section, tune=theme_of(document.piece).notes)
        name = arrangement.free_name(song.sections)
        self._append(name, section)
        self._say(f"Kept as section {name}")

    def _append(self, name: str, section: Section) -> None:
        song = arrangement.with_section(self._document.song, name, section)
        self._set(arrangement.appended(song, Entry(name)))

    def add_ending(self) -> None:
        """Close the song with two bars of its first section, the last of them the tonic chord."""
        song = self._document.song
        first = arrangement.with_bars(song.sections[self.entries[0].name], 2)
        section = replace(first, ending=True, fade=None, end_bpm=None)
        self._append(arrangement.free_name(song.sections, "end"), section)

    def _selected(self) -> int:
        if (place := self.place) is None:
            raise InputError("no section is selected; click its card first")
        return place

    def repeat(self) -> None:
        self._set(arrangement.appended(self._document.song, self.entries[self._selected()]))

    def delete(self) -> None:
        entries = self.entries
        del entries[self._selected()]
        self._wanted = None
        self._set(arrangement.with_entries(self._document.song, entries))

    def nudge(self, way: int) -> None:
        """Move the selected card by one place."""
        self.move(self._selected(), self._selected() + way)

    def move(self, source: int, target: int) -> None:
        entries = self.entries
        if source != target and 0 <= min(source, target) <= max(source, target) < len(entries):
            entries.insert(target, entries.pop(source))
            self._set(arrangement.with_entries(self._document.song, entries))
            self._place = target
            if self._wanted is not None:
                self._wanted = target

    def rename(self, name: str) -> None:
        old, new = self.entries[self._selected()].name, "-".join(name.split())
        song, shown = arrangement.renamed(self._document.song, old, new), self._document.section
        self._document.set_song(song, new if shown == old else shown)
        self._transport.revise()

    def set_title(self, title: str | None) -> None:
        """Name the song. No note changes, so the player is not told."""
        document = self._document
        if (song := replace(document.song, title=title)).title != document.song.title:
            document.set_song(song, document.section)

    def _change_section(self, change: Callable[[Section], Section], gesture: object = None) -> None:
        song, name = self._document.song, self.entries[self._selected()].name
        self._set(arrangement.with_section(song, name, change(song.sections[name])), gesture)

    def lengthen(self, way: int) -> None:
        self._change_section(lambda section: arrangement.lengthened(section, way))

    def set_section(self, gesture: object = None, **changes: Any) -> None:
        def changed(section: Section) -> Section:
            if "bars" in changes:
                section = arrangement.with_bars(section, changes["bars"])
            return replace(section, **changes)

        self._inbox.apply(lambda: self._change_section(changed, gesture))
