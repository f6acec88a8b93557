"""Losses and what they cost, kept on disk between commands: a file for a problem, a line for a point.

Lines are only appended and each carries a checksum, so a crash, a second command or damage can
cost a point but never change one. The cache is a convenience: any failure to use it is ignored.
"""

import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

SIZE_LIMIT = 200 * 2**20  # bytes; the least recently used files go first

type Point = tuple[float, ...]


class Scored(NamedTuple):
    loss: float
    seconds: float


class LossCache:
    def __init__(self, folder: Path, key: str) -> None:
        self.path = folder / f"{key}.losses"

    def read(self) -> dict[Point, Scored]:
        losses = {}
        with suppress(OSError):
            for line in self.path.read_bytes().splitlines():
                numbers, _, checksum = line.rpartition(b" ")
                if numbers and checksum == self._checksum(numbers):
                    *point, loss, seconds = map(float, numbers.split())
                    losses[tuple(point)] = Scored(loss, seconds)
            self.path.touch()
        with suppress(OSError):
            self._prune()
        return losses

    def add(self, losses: Mapping[Point, Scored]) -> None:
        lines = (" ".join(map(repr, (*point, *scored))).encode() for point, scored in losses.items())
        # The line break comes first, so that a line cut short by a crash spoils no other.
        text = b"".join(b"\n%s %s" % (numbers, self._checksum(numbers)) for numbers in lines)
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(text)

    def _checksum(self, numbers: bytes) -> bytes:
        return b"%08x" % zlib.crc32(self.path.name.encode() + numbers)

    def _prune(self) -> None:
        files = [(path.stat(), path) for path in self.path.parent.glob("*.losses")]
        kept = 0
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
            kept += status.st_size
            if kept > SIZE_LIMIT:
                path.unlink()
