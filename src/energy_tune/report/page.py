"""One self-contained HTML page from sentences, tables and figures."""

import base64
import io
import threading
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
import pandas as pd

from energy_tune import __version__
from energy_tune.core import files
from energy_tune.core.words import cell
from energy_tune.report.canvas import COLUMN, STYLE, Chart
from energy_tune.store.writer import Staging

MAX_TABLE_ROWS = 120
# Matplotlib has one style for the whole process, and a sweep writes pages from several threads.
_DRAWING = threading.Lock()


@dataclass(frozen=True)
class Grid:
    """A table. Numbers are rounded for reading; text is shown as it is."""

    caption: str
    frame: pd.DataFrame
    labels: int = 1  # leading columns that name a row, and are set to the left
    marked: int | None = None  # the row to stand out
    bars: str | None = None  # a column whose sizes are also drawn


# Made one by one as the page is written, so that figures take its style.
type Blocks = Iterable[str | Grid | Chart]


@dataclass(frozen=True)
class Tile:
    label: str
    value: str
    note: str
    passed: bool | None = None  # whether it keeps to a limit, if it has one


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Blocks


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    answer: Sequence[str]
    sections: Sequence[Section]
    cautions: Sequence[str] = ()
    tiles: Sequence[Tile] = ()
    lead: Blocks = ()  # the figure of the first screen
    bad_news: bool = False


def write_page(page: Page, staging: Staging, also_as: str | None = None) -> None:
    """Write report.html, and each figure as SVG, as `also_as`, and in each format that it had before."""
    suffixes = {Path(name).suffix for name in staging.published_files if name.startswith("figures/")}
    suffixes = (suffixes | {f".{also_as or 'svg'}"}) - {".svg"}
    (figure_directory := staging.path / "figures").mkdir(parents=True, exist_ok=True)

    def saved(chart: Chart) -> bytes:
        svg = io.BytesIO()
        chart.figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
        (figure_directory / f"{chart.name}.svg").write_bytes(svg.getvalue())
        for suffix in sorted(suffixes):
            chart.figure.savefig(figure_directory / f"{chart.name}{suffix}")
        return svg.getvalue()

    # The viewer's fonts draw an SVG's text, so a script that matplotlib's lack still shows.
    warnings.filterwarnings("ignore", "Glyph .* missing")
    with _DRAWING, matplotlib.rc_context(STYLE):
        lead = [_shown(block, saved) for block in page.lead]
        sections = {s.title: [_shown(block, saved) for block in s.blocks] for s in page.sections}
    filled = {title: blocks for title, blocks in sections.items() if blocks}
    html = _template().render(page=page, lead=lead, sections=filled, version=__version__)
    files.write_text(staging.path / "report.html", html)


def _shown(block: str | Grid | Chart, saved: Callable[[Chart], bytes]) -> dict[str, Any]:
    if isinstance(block, str):
        return {"text": block}
    if isinstance(block, Chart):
        narrow = block.figure.get_figwidth() <= COLUMN
        return {"chart": block, "svg": base64.b64encode(saved(block)).decode(), "narrow": narrow}
    frame = block.frame.head(MAX_TABLE_ROWS)
    rows = [[cell(value) for value in row] for row in frame.itertuples(index=False)]
    shares = (frame[block.bars] / (frame[block.bars].max() or 1)).tolist() if block.bars else None
    return {"grid": block, "rows": rows, "shares": shares, "left_out": len(block.frame) - len(frame)}


@cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader("energy_tune.report")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.get_template("page.html")
