"""Sentences and tables for the terminal, with users' text kept as text."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from energy_tune.core.words import cell, printable

if TYPE_CHECKING:
    import pandas as pd


def sentence(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def caution(text: str) -> Text:
    return sentence(f"! {text}", "yellow")


@contextmanager
def working(text: str) -> Iterator[None]:
    """A spinner, if there is a terminal to show it."""
    with Console(stderr=True).status(sentence(text)):
        yield


def table(frame: pd.DataFrame) -> Table:
    """The first column names the rows."""
    shown = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for position, name in enumerate(frame.columns):
        shown.add_column(sentence(str(name)), justify="right" if position else "left", overflow="fold")
    for row in frame.itertuples(index=False):
        shown.add_row(*(sentence(cell(value)) for value in row))
    return shown
