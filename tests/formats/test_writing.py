"""Files are replaced whole or not at all, and never against their protection."""

import errno
import itertools
import os
from pathlib import Path

import pytest

import lifemusic
from lifemusic.formats import files

OLD = {"a": b"old a", "c": b"old c"}
NEW = dict.fromkeys("abc", b"new")


def contents(folder="out"):
    return {path.name: path.is_file() and path.read_bytes() for path in Path(folder).iterdir()}


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("export glider -o out/a.mid", "a.mid"),
        ("export glider -o out", "gen-0005.mid"),
        ("evolve glider --to 1 -o out/a.rle", "a.rle"),
        ("evolve glider --to 1 -o out/a.toml", "a.toml"),
    ],
)
def test_a_protected_file_is_refused_by_name(cli, line, name):
    files.write_folder(Path("out"), [(name, b"mine")])
    Path("out", name).chmod(0o444)
    assert f"{name}: it is write-protected" in cli(line, code=1)[1]
    assert contents() == {name: b"mine"}


def test_a_file_that_is_protected_meanwhile_is_kept():
    def protecting():
        yield from NEW.items()
        Path("out/c").chmod(0o444)

    files.write_folder(Path("out"), OLD.items())
    with pytest.raises(lifemusic.LifeMusicError, match="write-protected"):
        files.write_folder(Path("out"), protecting())
    assert contents() == OLD


@pytest.mark.parametrize("done", [False, True], ids=["before a move", "after a move"])
@pytest.mark.parametrize("first", range(5))
@pytest.mark.parametrize("error", [OSError(errno.EIO, "I/O"), KeyboardInterrupt(), SystemExit(130)])
def test_a_folder_gets_all_or_none(monkeypatch, error, first, done):
    files.write_folder(Path("out"), OLD.items())
    calls, replace = itertools.count(), Path.replace

    def failing(source, target):
        if next(calls) != first:
            return replace(source, target)
        if done and source.exists():
            replace(source, target)
        raise error

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(lifemusic.LifeMusicError if isinstance(error, OSError) else type(error)):
        files.write_folder(Path("out"), NEW.items())
    assert contents() == OLD


def test_old_files_that_cannot_be_put_back_are_not_deleted(monkeypatch):
    files.write_folder(Path("out"), OLD.items())
    calls, replace = itertools.count(), Path.replace

    def failing(source, target):
        if next(calls) > 1:
            raise OSError(errno.EIO, "I/O")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(lifemusic.LifeMusicError):
        files.write_folder(Path("out"), NEW.items())
    kept = {path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}
    assert kept >= set(OLD.values())


def test_replaced_files_keep_their_mode():
    files.write_folder(Path("out"), OLD.items())
    Path("out/a").chmod(0o640)
    mode = Path("out/a").stat().st_mode
    files.write_folder(Path("out"), NEW.items())
    assert (contents(), Path("out/a").stat().st_mode) == (NEW, mode)


def test_only_our_own_abandoned_drafts_are_cleared_up():
    with files.replacing(Path("out/slow")) as file:
        file.write(b"slow")
        for name in ("notes", "0123456789ab"):
            Path(f"out/.lifemusic-{name}").mkdir()
            os.utime(f"out/.lifemusic-{name}", (0, 0))
        files.write_bytes(Path("out/quick"), b"quick")
    assert contents() == {"slow": b"slow", "quick": b"quick", ".lifemusic-notes": False}


def test_a_long_midi_file_has_no_limit_in_bytes(cli, monkeypatch):
    cli("export acorn --style ensemble -n 20 -o whole.mid")
    monkeypatch.setattr("lifemusic.limits.FILE_BYTES", 1000)
    cli("export acorn --style ensemble -n 20 -o out/a.mid")
    assert contents() == {"a.mid": Path("whole.mid").read_bytes()}
