"""`energy-tune report`: draw a folder's page again, with its figures in a format for a paper."""

from pathlib import Path
from typing import Literal

from rich.console import RenderableType

from energy_tune.core.errors import UserError
from energy_tune.core.settings import Settings
from energy_tune.report import pages
from energy_tune.report.terminal import sentence
from energy_tune.store.parts import ABOUT
from energy_tune.store.records import BENCHMARK, COMPARISON, MANIFEST, PORTFOLIO, SAVINGS, check_published
from energy_tune.store.writer import OutputDirectory

# The file that tells what a folder holds, with the kind of that result and what draws it.
PAGES = {
    MANIFEST: ("study", pages.write_experiment_page),
    COMPARISON: ("comparison", pages.write_comparison_page),
    BENCHMARK: ("benchmark", pages.write_benchmark_page),
    SAVINGS: ("savings", pages.write_savings_page),
    PORTFOLIO: ("portfolio", pages.write_portfolio_page),
    f"explain/{ABOUT}": ("study", pages.write_experiment_page),
    f"design/{ABOUT}": ("study", pages.write_experiment_page),
    f"pareto/{ABOUT}": ("study", pages.write_experiment_page),
}


class Report(Settings):
    format: Literal["pdf", "png", "svg"] = "pdf"


def report(folder: Path, config: Report) -> RenderableType:
    if (folder / "comparison").is_dir() and not any((folder / name).is_file() for name in PAGES):
        folder /= "comparison"
    index = next((name for name in PAGES if (folder / name).is_file()), None)
    if index is None:
        for name in PAGES:
            check_published(folder / name)
        raise UserError(
            f"{folder} holds no finished experiment, comparison, benchmark, savings report or portfolio. "
            "If a command was interrupted there, repeat it with that output_dir."
        )
    kind, write_page = PAGES[index]
    with OutputDirectory(folder, kind, key=None).publish(*pages.PAGE_FILES) as staging:
        write_page(staging, config.format)
    return sentence(
        f"Wrote {folder / 'report.html'}, and its figures as {config.format} in {folder / 'figures'}."
    )
