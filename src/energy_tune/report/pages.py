"""Result files -> report.html and figures/.

Each page's module is imported on use, since matplotlib is slow to load. `also_as` is a further format for
the figures, such as "pdf": drawing them again takes far longer than the page, so it is done on request.
"""

from energy_tune.store.records import BENCHMARK, COMPARISON, MANIFEST, PORTFOLIO, SAVINGS
from energy_tune.store.results import load_study
from energy_tune.store.writer import Staging

PAGE_FILES = ("report.html", "figures/*")


def write_experiment_page(staging: Staging, also_as: str | None = None) -> None:
    """Draw a study's page. That of a model without its study shows only `explain` and `design`."""
    from energy_tune.report.experiment_page import experiment_page
    from energy_tune.report.model_page import model_page
    from energy_tune.report.page import write_page
    from energy_tune.report.verdict import Verdict

    if (manifest := staging.locate(MANIFEST)).is_file():
        write_page(experiment_page(Verdict(load_study(manifest.parent)), staging), staging, also_as)
    else:
        write_page(model_page(staging), staging, also_as)


def write_comparison_page(staging: Staging, also_as: str | None = None) -> None:
    from energy_tune.analysis.compare.stored import load_comparison
    from energy_tune.report.comparison_page import comparison_page
    from energy_tune.report.page import write_page

    comparison = load_comparison(staging.locate(COMPARISON).parent)
    write_page(comparison_page(comparison, staging.directory), staging, also_as)


def write_benchmark_page(staging: Staging, also_as: str | None = None) -> None:
    from energy_tune.analysis.benchmark.result import load_benchmark
    from energy_tune.report.benchmark_page import benchmark_page
    from energy_tune.report.page import write_page

    write_page(benchmark_page(load_benchmark(staging.locate(BENCHMARK).parent)), staging, also_as)


def write_savings_page(staging: Staging, also_as: str | None = None) -> None:
    from energy_tune.analysis.savings.folder import load_savings
    from energy_tune.report.page import write_page
    from energy_tune.report.savings_page import savings_page

    write_page(savings_page(load_savings(staging.locate(SAVINGS).parent)), staging, also_as)


def write_portfolio_page(staging: Staging, also_as: str | None = None) -> None:
    from energy_tune.analysis.portfolio.result import load_portfolio
    from energy_tune.report.page import write_page
    from energy_tune.report.portfolio_page import portfolio_page

    write_page(portfolio_page(load_portfolio(staging.locate(PORTFOLIO).parent)), staging, also_as)
