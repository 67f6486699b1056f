"""From key events to the names that the bindings use."""

import pygame

_ALIASES = {"=": "+", "F1": "H", "?": "H", "Ctrl+Y": "Ctrl+Shift+Z", "Ctrl+Q": "Esc"}
_KEY_NAMES = {"Return": "Enter", "Escape": "Esc"}


def key_name(event: pygame.Event) -> str:
    """Symbols go by what they type, as layouts differ."""
    name = pygame.key.name(event.key).title()
    if not name.isascii() and pygame.KSCAN_A <= getattr(event, "scancode", 0) <= pygame.KSCAN_Z:
        name = chr(ord("A") + event.scancode - pygame.KSCAN_A)
    typed = event.unicode
    if event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI) and not event.mod & pygame.KMOD_ALT:
        name = f"Ctrl+Shift+{name}" if event.mod & pygame.KMOD_SHIFT else f"Ctrl+{name}"
    elif typed.strip() and typed.isprintable() and not typed.isalpha():
        name = typed
    return _ALIASES.get(name) or _KEY_NAMES.get(name, name)
