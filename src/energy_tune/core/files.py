"""Small helpers for paths."""

import os
from pathlib import Path


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def is_file(text: str) -> bool:
    """For text that may be no path at all: `Path.expanduser` raises if it starts with an unknown ~name."""
    return os.path.isfile(os.path.expanduser(text))  # noqa: PTH111, PTH113


def is_folder(text: str) -> bool:
    return os.path.isdir(os.path.expanduser(text))  # noqa: PTH111, PTH112
