import pytest

from lifemusic import Piece, World
from tests.helpers import GLIDER, Recorder, left_on, make_studio, settle


@pytest.fixture
def output():
    return Recorder()


@pytest.fixture
def studio(output):
    studio = make_studio(Piece(World(GLIDER), bpm=400), output)
    settle(studio)
    yield studio
    studio.close()
    assert not left_on(output.messages)


@pytest.fixture
def editor(studio):
    return studio.cells


@pytest.fixture
def file_actions(studio):
    return studio.files


@pytest.fixture
def hill(output):
    """A studio with a hill drawn in it."""
    studio = make_studio(Piece(World((x, 12 - abs(x - 18) // 2) for x in range(2, 36))), output)
    settle(studio)
    yield studio
    studio.close()
    assert not left_on(output.messages)


@pytest.fixture
def stage(output):
    """Makes a studio for a piece. It must leave no note on and meet no error."""
    made = []

    def make(piece):
        made.append(make_studio(piece, output))
        settle(made[-1])
        return made[-1]

    yield make
    for studio in made:
        studio.close()
        assert not studio.notices.latest.error, studio.notices.latest.text
    assert not left_on(output.messages)
