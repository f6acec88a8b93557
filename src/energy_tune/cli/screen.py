"""What the terminal shows: progress and the log on stderr, results on stdout."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.progress import Progress as Bars

from energy_tune.core.progress import Progress, logger
from energy_tune.core.words import printable
from energy_tune.report.terminal import sentence, table

if TYPE_CHECKING:
    import pandas as pd

    from energy_tune.analysis.compare.result import Result


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not made.is_terminal:
        made.width = 160  # a log or a pipe has no edge to squeeze a table against
    return made


def say(lines: Iterable[str], style: str = "", stderr: bool = False) -> None:
    out = console(stderr)
    for line in lines:
        out.print(sentence(line, style), soft_wrap=not out.is_terminal or " " not in line)


def show_table(frame: pd.DataFrame, title: str = "") -> None:
    say([title] if title else [])
    console().print(table(frame))


def show_comparison(comparison: Result[Any], folder: Path) -> None:
    show_table(comparison.shown)
    say([*comparison.sentences, *comparison.warnings, f"Report: {folder / 'report.html'}"])


class _LogOnScreen(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warns = record.levelno >= logging.WARNING
        say([f"{'Warning: ' * warns}{record.getMessage()}"], "yellow" * warns, stderr=True)


@contextmanager
def showing_the_log() -> Iterator[None]:
    handler, level = _LogOnScreen(), logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


@contextmanager
def progress_bars(quiet: bool = False) -> Iterator[Progress]:
    """A bar for each piece of work under way. When piped, a line for each stage instead, unless `quiet`."""
    errors = console(stderr=True)
    columns = BarColumn(20), TaskProgressColumn(), TimeElapsedColumn(), TimeRemainingColumn()
    with Bars(
        TextColumn("{task.description}", markup=False),
        *columns,
        TextColumn("{task.fields[note]}", markup=False),
        console=errors,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=console().is_terminal,
        disable=not errors.is_terminal,
    ) as bars:
        yield _Bar(bars, "", quiet)


class _Bar(Progress):
    def __init__(self, bars: Bars, prefix: str, quiet: bool) -> None:
        self.bars, self.prefix, self.quiet, self.fits = bars, prefix, quiet, 0
        self.task = bars.add_task(prefix, total=None, note="")

    def stage(self, description: str) -> None:
        self.bars.reset(self.task, description=self.prefix + description)
        if self.bars.disable and not self.quiet:
            self.bars.console.print(f"{self.prefix}{description}", soft_wrap=True)

    def done(self, share: float) -> None:
        self.bars.update(self.task, total=1, completed=share)

    def fitted(self) -> None:
        self.fits += 1
        self.bars.update(self.task, note=f"{self.fits} points fitted")

    @contextmanager
    def job(self, label: str) -> Iterator[Progress]:
        bar = _Bar(self.bars, f"{printable(label)}: ", quiet=True)
        try:
            yield bar
        finally:
            self.bars.remove_task(bar.task)
