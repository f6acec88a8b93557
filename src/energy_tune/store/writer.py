"""The one writer of results: it replaces only files that it wrote, and publishes a result whole.

A directory's file record holds the checksum of each file that was written there. A result is built in a
staging directory. Its new file record is then stored as pending, and the staged files are moved into place.
If that is interrupted, readers reject the changed files, and the next writer completes the moves.
"""

import glob
import json
import re
import shutil
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

import pandas as pd

from energy_tune.core.errors import UserError
from energy_tune.core.progress import logger
from energy_tune.core.tables import write_csv
from energy_tune.data.io.files import find_files
from energy_tune.store.migrations.file_record import infer_file_record
from energy_tune.store.records import (
    MANIFEST,
    PENDING_RECORD,
    STATE_DIRECTORY,
    check_published,
    compute_checksum,
    damaged,
    read_record,
    write_record,
)

IDENTITY = ".identity.json"
LOCK = ".lock"
PUBLISH_TIMEOUT = 30  # seconds to wait for the lock: several times what the slowest page takes to draw
MAX_LISTED_KEYS = 6

# By relative path. None marks a file of an earlier release, which recorded no checksum for it.
type Checksums = Mapping[str, int | None]


class InputFiles:
    """The files that a command reads, after directories, wildcards and links are resolved."""

    def __init__(self, patterns: Iterable[str | None] = ()) -> None:
        self.patterns = set(filter(None, patterns))

    def __contains__(self, path: Path) -> bool:
        return _get_inode(path) in self._inodes

    @cached_property
    def _inodes(self) -> set[tuple[int, int]]:
        return {_get_inode(path) for pattern in self.patterns for path in find_files(pattern)}


@dataclass(frozen=True)
class Staging:
    """A result that is being built in `path`, and will be published in `directory`."""

    path: Path
    directory: Path
    published_files: Collection[str] = ()

    def locate(self, name: str) -> Path:
        """Return the staged file `name` if there is one, and otherwise the published one."""
        return self.path / name if (self.path / name).exists() else self.directory / name


class OutputDirectory:
    """The destination of one kind of result, such as "study" or "savings".

    Args:
        identity: All that the result depends on. With it, the directory must be empty or hold this very work.
        inputs: The files that must not be replaced even if an earlier command wrote them.
        key: The config key that names the destination, if there is one, for error messages.

    `check` and `publish` take glob patterns of the files that the result replaces.
    """

    def __init__(
        self,
        path: Path,
        kind: str,
        identity: Mapping[str, Any] | None = None,
        inputs: InputFiles | None = None,
        key: str | None = "output_dir",
    ) -> None:
        self.path, self.kind, self.identity, self.key = path, kind, identity, key
        self.inputs = inputs or InputFiles()
        self._state_directory, self._lock_path = path / STATE_DIRECTORY, path / LOCK
        self._is_locked = False

    def check(self, *patterns: str) -> None:
        """Raise UserError if a result with these files could not be published."""
        self._check_destination()
        try:
            self._check_patterns(patterns)
        except UserError, FileNotFoundError:
            if self._is_locked or not self._lock_path.exists():
                raise
            # Another command may be moving its files, or have been interrupted while it did.
            with self.lock(PUBLISH_TIMEOUT):
                self._check_patterns(patterns)

    def read_checksums(self) -> Checksums:
        """Return the checksum of each file that was written here."""
        record = _read_file_record(self._record_path) if self._record_path.exists() else self._infer_record()
        if record["kind"] == self.kind:
            return record["files"]
        if any((self.path / name).exists() for name in record["files"]):
            raise self._build_error(f"{self} holds the result of another command ({record['kind']}).")
        return {}

    @contextmanager
    def lock(self, timeout: float = 0) -> Iterator[None]:
        """Exclude other commands. The lock is released with the process, so it is never stale."""
        from filelock import FileLock, Timeout  # it imports asyncio, which is slow

        if self._is_locked:
            yield
            return
        self._check_destination()
        is_new = not self.path.exists()
        try:
            self._state_directory.mkdir(parents=True, exist_ok=True)
            file_lock = FileLock(self._lock_path).acquire(timeout)
        except Timeout:
            raise self._build_error(f"Another command is writing to {self}. Wait for it to finish.") from None
        except PermissionError:
            raise self._build_error(f"{self} cannot be written to.") from None
        with file_lock:
            self._is_locked = True
            try:
                self._complete_pending()
                self._check_destination()
                if self.identity is not None and not (self.path / IDENTITY).exists():
                    with self.publish() as staging:
                        write_record(staging.path / IDENTITY, {"identity": self.identity})
                yield
            except UserError:
                self._discard_identity_if_unused()
                raise
            finally:
                self._is_locked = False
                self._remove_state_if_unused(is_new)

    @contextmanager
    def publish(self, *patterns: str, checksums: Checksums | None = None) -> Iterator[Staging]:
        """Yield a staging directory, and publish its files if the block succeeds.

        Recorded files that match `patterns` and were not staged are removed. `checksums` are recorded in
        place of those of the staged files.
        """
        with self.lock(PUBLISH_TIMEOUT):
            self._check_patterns(patterns)
            recorded = self.read_checksums()
            shutil.rmtree(self._staging_path, ignore_errors=True)
            self._staging_path.mkdir(parents=True)
            try:
                yield Staging(self._staging_path, self.path, recorded)
                staged = self._list_staged_files()
                if checksums is None:
                    checksums = {name: compute_checksum(self._staging_path / name) for name in staged}
                changed = {*staged, *_select(recorded, patterns)}
                self._check_replaceable(changed, recorded)
                files = {name: recorded[name] for name in recorded if name not in changed} | dict(checksums)
                if not self._record_path.exists():  # it cannot be inferred again once files have moved
                    self._write_state(self._record_path, {"files": recorded})
                self._write_state(self._pending_path, {"files": files, "changed": sorted(changed)})
                self._complete_pending()
            finally:
                if not self._pending_path.exists():
                    shutil.rmtree(self._staging_path, ignore_errors=True)

    def copy_from(self, source: Path) -> None:
        """Publish a copy of the result in `source`. The user's files and edits in it stay the user's."""
        original = OutputDirectory(source, self.kind, key=None)
        if self.path.resolve().is_relative_to(source.resolve()):
            raise self._build_error(f"{self} is the study's own directory, or lies inside it.")
        check_published(source / MANIFEST)
        checksums = {name: value for name, value in original.read_checksums().items() if name != IDENTITY}
        excluded = shutil.ignore_patterns(IDENTITY, LOCK, f"*{STATE_DIRECTORY}")
        with self.publish(checksums=checksums) as staging:
            shutil.copytree(source, staging.path, ignore=excluded, dirs_exist_ok=True)

    def remove(self, *patterns: str) -> None:
        """Remove the recorded files that match `patterns`."""
        if _select(self.read_checksums(), patterns):
            with self.publish(*patterns):
                pass

    def __str__(self) -> str:
        return str(self.path)

    @property
    def _record_path(self) -> Path:
        return self._state_directory / "files.json"

    @property
    def _pending_path(self) -> Path:
        return self._state_directory / PENDING_RECORD

    @property
    def _staging_path(self) -> Path:
        return self._state_directory / "staging"

    def _build_error(self, cause: str) -> UserError:
        return UserError(f"{cause} To write elsewhere, set another {self.key}." if self.key else cause)

    def _infer_record(self) -> dict[str, Any]:
        return infer_file_record(self.path, self.kind)

    def _list_staged_files(self) -> list[str]:
        paths = filter(Path.is_file, self._staging_path.rglob("*"))
        return sorted(path.relative_to(self._staging_path).as_posix() for path in paths)

    def _write_state(self, path: Path, record: Mapping[str, Any]) -> None:
        temporary_path = path.with_suffix(".tmp")
        write_record(temporary_path, {"kind": self.kind, **record})
        temporary_path.replace(path)

    def _check_destination(self) -> None:
        """Raise UserError unless `path` can be a directory, and holds no other work."""
        existing = next(path for path in (self.path, *self.path.parents) if path.exists())
        if not existing.is_dir():
            raise self._build_error(f"{existing} is a file, not a directory.")
        if self.identity is None:
            return
        if (stored := read_identity(self.path)) is None:
            if any(self.path.glob("[!.]*")):
                raise self._build_error(f"{self} is not empty, and nothing in it will be overwritten.")
        elif keys := list(_find_differing_keys(stored, json.loads(json.dumps(self.identity)))):
            raise self._build_error(
                f"{self} holds other work: it differs in {', '.join(keys[:MAX_LISTED_KEYS])}."
            )

    def _check_patterns(self, patterns: Collection[str]) -> None:
        recorded, literal_names = self.read_checksums(), [name for name in patterns if "*" not in name]
        self._check_replaceable({*_select(recorded, patterns), *literal_names}, recorded)

    def _check_replaceable(self, names: Iterable[str], recorded: Checksums) -> None:
        """Raise UserError unless each of `names` is absent, or is as `recorded` has it."""
        for name in sorted(names):
            path = self.path / name
            if not path.exists(follow_symlinks=False):
                path = next(parent for parent in path.parents if parent.exists(follow_symlinks=False))
                if path.is_dir():
                    continue
                reason = "is not a directory"
            elif path.is_file() and path in self.inputs:
                reason = "is an input of this command"
            elif name not in recorded or path.is_symlink() or not path.is_file():
                reason = "already exists, and there is no record that this command wrote it"
            elif recorded[name] in (None, compute_checksum(path)):
                continue
            else:
                reason = "was changed after it was written"
            raise self._build_error(f"{path} {reason}. It is not replaced until you move it away.")

    def _complete_pending(self) -> None:
        """Move the staged files into place. After an interruption at any step, this can start again."""
        if not self._pending_path.exists():
            return
        recorded = _read_file_record(self._record_path)["files"]
        pending = _read_file_record(self._pending_path)
        staged = self._list_staged_files()
        stale = [name for name in pending["changed"] if name in recorded and name not in pending["files"]]
        self._check_replaceable([*staged, *stale], recorded)
        self._back_up([name for name in (*staged, *stale) if name in recorded and recorded[name] is None])
        # Old files go first, so that they never stand beside new ones. A single file is never absent.
        for name in (*stale, *staged[1:]):
            (self.path / name).unlink(missing_ok=True)
        for name in staged:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self._staging_path / name).move(self.path / name)
        stale_parents = {parent for name in stale for parent in PurePath(name).parents[:-1]}
        for parent in sorted(stale_parents, reverse=True):
            with suppress(OSError):  # it still holds files
                (self.path / parent).rmdir()
        self._pending_path.replace(self._record_path)

    def _back_up(self, names: Iterable[str]) -> None:
        """Move aside the files of an earlier release that will change: the user may have edited them."""
        backup_directory = self.path / time.strftime("backup-%Y-%m-%d_%H-%M-%S")
        for name in names:
            path, staged = self.path / name, self._staging_path / name
            if path.exists() and not (staged.exists() and staged.read_bytes() == path.read_bytes()):
                (backup_directory / name).parent.mkdir(parents=True, exist_ok=True)
                path.move(backup_directory / name)
        if backup_directory.exists():
            logger.info(f"The replaced files of an earlier release are kept in {backup_directory}.")

    def _discard_identity_if_unused(self) -> None:
        """Let a corrected command use the directory, if an error came before any result."""
        if {path.name for path in self.path.iterdir()} <= {IDENTITY, ".hydra", LOCK, STATE_DIRECTORY}:
            self.remove(IDENTITY, ".hydra/*")

    def _remove_state_if_unused(self, is_new: bool) -> None:
        with suppress(OSError, UserError):  # an error that is being raised matters more
            if not (self.read_checksums() or self._pending_path.exists()):
                shutil.rmtree(self._state_directory)
                self._lock_path.unlink(missing_ok=True)
                if is_new:
                    self.path.rmdir()


class OutputFile(OutputDirectory):
    """The CSV file that the key `output` names. It has a record and a lock apart from its directory's."""

    def __init__(self, output: str, kind: str, inputs: Iterable[str | None] = ()) -> None:
        if Path(output).suffix.lower() != ".csv":
            raise UserError(f"output={output}: the table is written as CSV. Give a name that ends in .csv.")
        self.file_path = Path(output).expanduser().resolve()
        super().__init__(self.file_path.parent, kind, inputs=InputFiles(inputs), key="output")
        self._state_directory = self.path / f".{self.file_path.name}{STATE_DIRECTORY}"
        self._lock_path = self._state_directory / LOCK
        self.check(self.file_path.name)

    def write(self, table: pd.DataFrame) -> None:
        with self.publish() as staging:
            write_csv(table, staging.path / self.file_path.name)

    def __str__(self) -> str:
        return str(self.file_path)

    def _infer_record(self) -> dict[str, Any]:
        return {"kind": self.kind, "files": {}}


def read_identity(directory: Path) -> dict[str, Any] | None:
    """Return what the work in `directory` depends on, or None if it has no identity."""
    if not (path := directory / IDENTITY).is_file():
        return None
    if not isinstance(identity := read_record(path).get("identity"), dict):
        raise damaged(path, "it has no identity")
    return identity


def _read_file_record(path: Path) -> dict[str, Any]:
    record = read_record(path)
    if not (isinstance(record.get("files"), dict) and "kind" in record):
        raise damaged(path, "it is no file record")
    # A directory may come from someone else, and its record decides what is removed.
    if any(name.anchor or ".." in name.parts for name in map(PurePath, record["files"])):
        raise damaged(path, "it names a file outside its directory")
    return record


def _select(names: Iterable[str], patterns: Iterable[str]) -> list[str]:
    expression = "|".join(glob.translate(p, recursive=True, include_hidden=True, seps="/") for p in patterns)
    return list(filter(re.compile(expression).fullmatch, names))


def _get_inode(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _find_differing_keys(old: Any, new: Any, key: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _find_differing_keys(old.get(name), new.get(name), f"{key}.{name}".lstrip("."))
    elif old != new:
        yield key
