"""What the pages of a comparison and a benchmark share: the table of jobs, and the tests of significance."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from energy_tune.analysis.compare.result import Ranking, Result
from energy_tune.core.words import capitalised, number
from energy_tune.report.canvas import BLUE, GREY, INK, ORANGE, PAGE, Chart, panels, room_for, short
from energy_tune.report.page import Blocks, Grid

type Tables = Mapping[str, pd.DataFrame]


def overview(result: Result[Any], caption: str, columns: pd.DataFrame) -> Grid:
    """Some columns of the result's overview, with the best job first."""
    frame = columns.set_index("job").loc[result.findings.order]
    return Grid(caption, frame.reset_index().rename(columns=capitalised))


def significance(result: Result[Any]) -> Blocks:
    rankings, friedman = result.findings.rankings, result.tables["friedman"]
    yield from map(diagram, rankings)
    if len(friedman):
        titles = {
            "quantity": "Ranked by",
            "jobs": "Jobs",
            "blocks": "Observations",
            "statistic": "Statistic",
            "p_value": "p-value",
            "critical_difference": "Nemenyi's critical difference",
        }
        labels = friedman["quantity"].map({ranking.quantity: ranking.label for ranking in rankings})
        yield Grid(
            "Friedman's test of whether the jobs differ at all, for each quantity by itself. Its pairs are "
            "in nemenyi.csv and wilcoxon.csv.",
            friedman.assign(quantity=labels)[list(titles)].rename(columns=titles),
        )


def diagram(ranking: Ranking) -> Chart:
    """Demšar's diagram, with lines from the tests that the verdict rests on."""
    # Means may lie too close for a line to show whom it joins, so they are drawn at their places.
    values = pd.Series(ranking.positions)
    places = values if ranking.are_ranks else values.rank()
    leader, groups, half = values.index[0], ranking.groups, (len(values) + 1) // 2
    beaten = {worse for better, worse in ranking.wins if better == leader}
    texts = values.map("{:.2f}".format if ranking.are_ranks else lambda value: number(value, 4))
    names = [f"{short(job, 40)}{' †' * (job in beaten)} ({text})" for job, text in texts.items()]
    last, first_row = max(len(values), int(places.max() + 0.99), 2), 0.2 + 0.07 * len(groups)
    height, margin = first_row + 0.17 * half, min(room_for(names) + 0.2, 0.4 * PAGE)
    top = 0.62 if ranking.critical_difference else 0.42
    figure, (axes,) = panels(1, PAGE, height, left=margin, right=margin, top=top, bottom=0.02)
    axes.set(xlim=(1, last), ylim=(height, 0), yticks=[], xticks=range(1, last + 1, -(-last // 20)))
    axes.xaxis.tick_top()
    axes.spines[:].set_visible(False)
    axes.spines["top"].set(visible=True, color=INK)
    overhang = 0.02 * (last - 1)
    for k, (place, name) in enumerate(zip(places, names, strict=True)):
        better = k < half
        depth = first_row + 0.17 * (k if better else len(values) - 1 - k)
        edge = 1 - overhang if better else last + overhang
        axes.plot([place, place, edge], [0, depth, depth], color=GREY, lw=0.7, clip_on=False)
        beside = edge - overhang / 2 if better else edge + overhang / 2
        weight = "bold" if beaten and k == 0 else "normal"
        axes.text(beside, depth, name, ha="right" if better else "left", va="center", weight=weight)
    for k, jobs in enumerate(groups):
        ends = places[[jobs[0], jobs[-1]]]
        axes.plot(
            ends, [0.1 + 0.07 * k] * 2, "-|", color=BLUE, lw=2.6, ms=3.5, solid_capstyle="butt", clip_on=False
        )
    if critical := ranking.critical_difference:
        axes.plot([1, min(1 + critical, last)], [-0.3] * 2, "|-", color=ORANGE, ms=5, clip_on=False)
        beyond = ", more than any two ranks can differ" if critical > ranking.jobs - 1 else ""
        axes.text(1, -0.38, f"Critical difference {critical:.2f}{beyond}")
    scale = "mean rank" if ranking.are_ranks else "place by the mean"
    figure.text(0.5, 1, f"{ranking.label}: {scale} (1 is best)", ha="center", va="top", weight="bold")

    caption = f"A thick line joins jobs among which no two are shown to differ ({ranking.test})."
    if beaten:
        caption += f" † marks those that {leader} beats."
    if len(values) < ranking.jobs:
        caption += f" Only the best {len(values)} of {ranking.jobs:,} are drawn."
    return Chart(f"critical_difference_{ranking.quantity}", caption, figure)
