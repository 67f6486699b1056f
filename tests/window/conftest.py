"""A person at the window, on SDL's invisible driver with posted events."""

import sys

import pygame
import pytest

import lifemusic
from lifemusic.formats.sources import open_source
from lifemusic.life.geometry import Rect
from lifemusic.window.app import App
from lifemusic.window.screen import Screen
from lifemusic.window.widgets import Button
from tests.helpers import Recorder, left_on, make_studio, pass_time

_NAMES = {"Enter": "return", "Esc": "escape", "PageUp": "page up", "PageDown": "page down"}


class User:
    def __init__(self, app, output):
        self.app, self.studio, self.output, self.errors = app, app.studio, output, []
        self.hurried = False  # Then events queue up until the next frame, as they do from a hand.
        complain = self.studio.notices.report
        self.studio.notices.report = lambda error: (self.errors.append(error), complain(error))
        self.wait()

    def post(self, kind, **fields):
        pygame.event.post(pygame.Event(kind, fields))
        if not self.hurried:
            self.app.frame()

    def wait(self, condition=lambda: True):
        deadline = self.studio.now() + 60
        while self.app.frame() is None or not (self.studio.settled and condition()):
            assert self.studio.now() < deadline
            pass_time(self.studio.scheduler, 0.05)
        self.app.frame()

    def key(self, name):
        mod = pygame.KMOD_CTRL * ("Ctrl+" in name) | pygame.KMOD_SHIFT * ("Shift+" in name)
        last = name.replace("Ctrl+", "").replace("Shift+", "")
        code = pygame.key.key_code(_NAMES.get(last, last))
        self.post(pygame.KEYDOWN, key=code, mod=mod, unicode=last.lower() * (len(last) == 1))
        self.post(pygame.KEYUP, key=code, mod=mod)

    def keys(self, names):
        for name in names.split():
            self.key(name)
            self.wait()

    def type(self, text):
        self.post(pygame.TEXTINPUT, text=text)

    def drag(self, *points, button=1):
        self.post(pygame.MOUSEMOTION, pos=points[0], buttons=(0, 0, 0))
        self.post(pygame.MOUSEBUTTONDOWN, pos=points[0], button=button)
        for point in points[1:]:
            self.post(pygame.MOUSEMOTION, pos=point, buttons=(1, 0, 0))
        self.post(pygame.MOUSEBUTTONUP, pos=points[-1], button=button)

    def cell(self, x, y):
        return self.app.shell.grid.box(Rect(x, y, 1, 1)).center

    def card(self, number):
        return self.app.view.layout.cards.card(number)

    def point(self, spot):
        pass_time(self.studio.scheduler, 0.01)
        self.post(pygame.MOUSEMOTION, pos=spot, buttons=(0, 0, 0))

    def pixels(self, area):
        return pygame.surfarray.array3d(self.app.screen.surface.subsurface(area))

    def find(self, words):
        """Return where the control with this text or tip is."""
        for group in self.app.shell.dialogs[-1:] or self.app.view.groups:
            for control in group.widgets:
                text = control.face.text if isinstance(control, Button) and control.face else ""
                if control.shown and (text == words or control.tip.startswith(words)):
                    return control.box
        raise LookupError(words)

    def click(self, *labels):
        for words in labels:
            self.drag(self.find(words).center)
            self.wait()


@pytest.fixture
def newcomer(monkeypatch, request):
    """The window as it first opens."""
    monkeypatch.setattr("warnings.showwarning", None)  # The window puts its own there.
    monkeypatch.setitem(sys.modules, "link", None)  # A random click must not join the network.
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    source, output = open_source("glider"), Recorder()
    app = App(Screen(), make_studio(source.piece, output, getattr(request, "param", None)), source)
    app.screen.window.size = 1280, 800
    user = User(app, output)
    yield user
    pygame.event.clear()  # The queue outlives the window, and the next test would read it.
    app.close()
    assert not left_on(output.messages)
    assert [error for error in user.errors if not isinstance(error, lifemusic.LifeMusicError)] == []


@pytest.fixture
def user(newcomer):
    """The Studio."""
    newcomer.keys("V")
    return newcomer
