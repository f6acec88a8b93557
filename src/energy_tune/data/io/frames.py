"""DataFrames in place of files. Each gets a path of its own, so that both take one way through the reader."""

from os import PathLike, fspath
from weakref import WeakValueDictionary

import pandas as pd

from energy_tune.core.errors import UserError

type Source = pd.DataFrame | str | PathLike[str]

PREFIX = "memory:"
_frames: WeakValueDictionary[str, pd.DataFrame] = WeakValueDictionary()


def path_of(source: Source) -> str:
    """A file's own path, or one that stands for a DataFrame for as long as the caller keeps that."""
    if isinstance(source, str | PathLike):
        return fspath(source)
    if not isinstance(source, pd.DataFrame):
        raise UserError(f"Data must be a pandas DataFrame or a path, not a {type(source).__name__}.")
    _frames[path := f"{PREFIX}{id(source):x}/DataFrame"] = source
    return path


def frame_at(path: str) -> pd.DataFrame | None:
    if path.startswith(PREFIX) and path not in _frames:
        raise UserError("This study was given a DataFrame, which is not stored. Name a file in its place.")
    return _frames.get(path)
