"""From key events to the names that the bindings use, on any keyboard layout.

A symbol goes by what it types, so `[` is AltGr+8 on a German keyboard. A key that types a letter of
another script goes by its place on a US keyboard. SDL tells what a key types only while text input
is on, so that stays on, unless an input method turns out to be taking the letters.
"""

import string
from collections.abc import Iterable

import pygame

from lifemusic.window.screen import Screen

_ALIASES = {"=": "+", "F1": "H", "?": "H", "Ctrl+Y": "Ctrl+Shift+Z"}
_ALIASES |= dict.fromkeys(("Ctrl+=", "Ctrl+Shift+="), "Ctrl++")
_ALIASES["Ctrl+6"] = "Ctrl+-"  # Where a French keyboard has its minus.
_KEY_NAMES = {"Return": "Enter", "Escape": "Esc", "Page Up": "PageUp", "Page Down": "PageDown"}
_US_KEYS = dict(enumerate(string.ascii_lowercase + "1234567890", pygame.KSCAN_A)) | {
    pygame.KSCAN_MINUS: "-",
    pygame.KSCAN_EQUALS: "=",
    pygame.KSCAN_LEFTBRACKET: "[",
    pygame.KSCAN_RIGHTBRACKET: "]",
    pygame.KSCAN_COMMA: ",",
    pygame.KSCAN_PERIOD: ".",
    pygame.KSCAN_SLASH: "/",
}
_US_SHIFTED = dict(zip("1234567890-=[],./", "!@#$%^&*()_+{}<>?", strict=True))
_FIRST_NON_LATIN, _LAST_CHARACTER = 0x250, 0x10FFFF


class Keyboard:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._down: set[int] = set()
        self._command_key: int | None = None
        self._input_method = self._other_script = False
        self.repeated = False
        """Whether the latest key press came from holding the key down."""

    def set_typing(self, typing: bool) -> None:
        """Turn text input on for a text field, or off again if an input method is in use."""
        self._screen.set_text_input(typing or not self._input_method)

    def accepts(self, event: pygame.Event, typing: bool, later: Iterable[pygame.Event]) -> bool:
        """Track an event, and return whether it should be handled. `later` wait behind it.

        A key of another script is given the code of its Latin letter, for dialogs and fields.
        pygame repeats a key on a timer until it has seen it go up, which it cannot while the window
        is busy. So a repeat counts only if the key's release is not already waiting.
        """
        if event.type in (pygame.KEYDOWN, pygame.KEYUP):
            key, pressed = event.key, event.type == pygame.KEYDOWN
            self._latinise(event)
            self.repeated = pressed and event.key in self._down
            if self.repeated and any(e.type == pygame.KEYUP and e.key == key for e in later):
                return False
            (self._down.add if pressed else self._down.discard)(event.key)
            if pressed != (event.key == self._command_key):  # It is up, or another is down.
                self._command_key = None
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._down.clear()
            self._command_key, self._input_method = None, False
        elif event.type == pygame.TEXTEDITING and not typing:
            self._input_method = self._input_method or any(map(str.isalpha, event.text))
        # The letter that opened a dialog must not be typed into it.
        return not (event.type == pygame.TEXTINPUT and self._command_key is not None)

    def command(self, event: pygame.Event) -> str:
        """Return the name of a key that was pressed outside a text field."""
        self._command_key = event.key
        name, typed = pygame.key.name(event.key).title(), event.unicode
        shift, by_place = event.mod & pygame.KMOD_SHIFT, getattr(event, "by_place", False)
        typed = "" if by_place and name.isalpha() else typed
        if event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI) and not event.mod & pygame.KMOD_ALT:
            name = f"Ctrl+Shift+{name}" if shift else f"Ctrl+{name}"
        elif typed.isascii() and typed.strip() and not typed.isalpha() and not self._input_method:
            name = typed if typed.isprintable() else name
        elif shift and (self._input_method or by_place):
            name = _US_SHIFTED.get(name, name)
        return _ALIASES.get(name) or _KEY_NAMES.get(name, name)

    def _latinise(self, event: pygame.Event) -> None:
        latin = _US_KEYS.get(getattr(event, "scancode", 0))
        if latin is None or event.key > _LAST_CHARACTER:
            return
        if chr(event.key).isalpha():
            self._other_script = event.key >= _FIRST_NON_LATIN
        # Greek and Hebrew have punctuation where Q and W are.
        if event.key >= _FIRST_NON_LATIN or (self._other_script and latin.isalpha()):
            event.key, event.by_place = ord(latin), True
