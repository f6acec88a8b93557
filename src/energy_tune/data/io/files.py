"""From paths to contents: lists, wildcards and folders are expanded, and archives are unpacked."""

import glob
import gzip
import hashlib
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

import pandas as pd

from energy_tune.core.errors import UserError, suggest
from energy_tune.core.words import quoted
from energy_tune.data.io import limits
from energy_tune.data.io.frames import frame_at
from energy_tune.data.io.options import ReadOptions
from energy_tune.data.settings import PATH_KEYS, Dataset, listed

GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
DATA_SUFFIX = r"\.(csv|tsv|txt|dat|xls[xmb]?|ods|parquet|xml|epw|prt|out|plt|nem1[23]|gz|zip)"
NO_DATA = r"[.~].*|(read_?me|licen[cs]e|metadaten_).*"  # hidden files, a spreadsheet's locks, and documents
MAX_DEPTH = 3  # of archives within archives


@dataclass(frozen=True)
class File:
    name: str
    content: bytes | pd.DataFrame
    is_named: bool  # whether the user named it, rather than its folder or archive


@dataclass(frozen=True)
class SourceFile:
    key: str  # of the dataset section, such as "weather"
    name: str  # without its directory, since reports go to clients
    sha256: str


def read_files(options: ReadOptions) -> Iterator[File]:
    """One at a time. The limits on size hold for all of them together."""
    unpacker = _Unpacker(options)
    try:
        for given in options.paths:
            if (frame := frame_at(given)) is not None:
                yield File(given, frame, is_named=True)
                continue
            for path in _expanded(given, options.path_key):
                unpacker.count(path.stat().st_size)
                yield from unpacker.files(str(path), path.read_bytes(), path == Path(given).expanduser())
    except (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UserError(
            f"{options.file} cannot be unpacked ({error}). Unpack it, or fetch it again."
        ) from None
    except OSError as error:
        raise UserError(f"{options.path_key}: {options.file} cannot be read ({error.strerror}).") from None


def find_files(given: str) -> list[Path]:
    """Return the files that a path, a directory or a wildcard stands for."""
    path = Path(given).expanduser()
    if path.is_file():
        return [path]
    if path.is_dir():
        found = [other for other in path.iterdir() if _holds_data(other.name)]
    else:
        found = list(map(Path, glob.iglob(str(path), recursive=True)))  # noqa: PTH207 (it may be absolute)
        found = [other for other in found if not re.fullmatch(NO_DATA, other.name, re.IGNORECASE)]
    return sorted(filter(Path.is_file, found))


def describe_files(dataset: Dataset) -> list[SourceFile]:
    """Return the name and SHA-256 of each file and DataFrame that the keys of `dataset` name."""
    sources = []
    for key in PATH_KEYS:
        for pattern in listed(getattr(dataset, key)):
            if (frame := frame_at(pattern)) is not None:
                content = pd.util.hash_pandas_object(frame).to_numpy().tobytes()
                sources.append(SourceFile(key, "DataFrame", hashlib.sha256(content).hexdigest()))
            for path in find_files(pattern):
                sources.append(SourceFile(key, path.name, hashlib.sha256(path.read_bytes()).hexdigest()))
    return sources


def _expanded(given: str, key: str) -> list[Path]:
    if found := find_files(given):
        return found
    path = Path(given).expanduser()
    if path.is_dir():
        raise UserError(f"{key}: the folder '{path}' holds no file of data. Name a file, or another folder.")
    hint = suggest(path.name, (other.name for other in path.parent.iterdir())) if path.parent.is_dir() else ""
    hint = hint if hint.startswith("Did") else "Check the name and the folder."
    raise UserError(f"{key}: there is no file '{path}'. {hint}")


def _holds_data(name: str) -> bool:
    path = PurePath(name.lower())
    return bool(re.fullmatch(DATA_SUFFIX, path.suffix)) and not re.fullmatch(NO_DATA, path.name)


class _Unpacker:
    def __init__(self, options: ReadOptions) -> None:
        self.file, self.bytes, self.parts = options.file, 0, 0

    def count(self, size: int) -> None:
        self.bytes += size
        limits.check_size(self.file, self.bytes, limits.FILE_BYTES)

    def files(self, name: str, data: bytes, is_named: bool, depth: int = 0) -> Iterator[File]:
        """The first bytes tell a file's kind, since exports are often misnamed."""
        self.parts += 1
        limits.check_files(self.file, self.parts)
        if not (data.startswith(GZIP) or _is_archive(data)):
            yield File(name, data, is_named)
            return
        if depth == MAX_DEPTH:
            raise UserError(f"{self.file} holds archives within archives. Unpack it first.")
        self.bytes -= len(data)
        if data.startswith(GZIP):
            yield from self.files(name.removesuffix(".gz"), self._gunzipped(data), is_named, depth + 1)
            return
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            members = [member for member in members if len(members) == 1 or _holds_data(member.filename)]
            if not members:
                raise UserError(f"{quoted(PurePath(name).name)} holds no file of data.")
            self.count(sum(member.file_size for member in members))
            for member in sorted(members, key=lambda member: member.filename):
                with archive.open(member) as file:
                    content = file.read(member.file_size)
                yield from self.files(f"{name}/{member.filename}", content, False, depth + 1)

    def _gunzipped(self, data: bytes) -> bytes:
        """Its size shows only by unpacking it, which is first done without keeping anything."""
        with gzip.open(io.BytesIO(data)) as file:
            while chunk := file.read(1 << 20):
                self.count(len(chunk))
        return gzip.decompress(data)


def _is_archive(data: bytes) -> bool:
    """A workbook is a zip file too."""
    if not (data.startswith(ZIP) and zipfile.is_zipfile(io.BytesIO(data))):
        return False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return not {"[Content_Types].xml", "mimetype"} & set(archive.namelist())
