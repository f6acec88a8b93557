"""A saving's tables, rounded for the terminal and the page."""

import math

import pandas as pd

from energy_tune.analysis.savings.sentences import KINDS, percent, share_text
from energy_tune.analysis.savings.summary import Summary
from energy_tune.core.words import capitalised, titled

REASONS = {
    "code": "error codes",
    "spike": "impossible readings",
    "stuck": "stuck meter",
    "catch up": "catch-up or correction",
    "excluded": "excluded by the user",
    "no weather": "no outdoor temperature",
}


def months_table(table: pd.DataFrame, summary: Summary) -> pd.DataFrame:
    shown = _energies(table, summary)
    shown.insert(0, "Period", table["period"].map(capitalised))
    if summary.total.share is not None:
        shares = table["saving"] / table["baseline"].where(table["baseline"] > 0)
        shown["Share"] = shares.map(lambda share: "–" if math.isnan(share) else f"{share:z.1%}")
    return shown.assign(Coverage=table["coverage"].map(coverage_text)) if "coverage" in table else shown


def cases_table(summary: Summary) -> pd.DataFrame:
    cases = {"as reported": summary.total} | summary.cases
    table = pd.DataFrame([total.row() for total in cases.values()])
    shown = _energies(table, summary).iloc[:, 2:]
    shown.insert(0, "Case", list(map(capitalised, cases)))
    return shown.assign(
        Share=list(map(share_text, cases.values())), Coverage=table["coverage"].map(coverage_text)
    )


def events_table(summary: Summary) -> pd.DataFrame:
    rows = [
        {
            "Kind": capitalised(f"{'lasting ' * event.lasting}{KINDS[event.kind]}"),
            "From": event.start,
            "To": event.end,
            "Change in use": "no readings" if event.size is None else f"{event.size:+,.0%}",
            "In the saving": "counted" if event.counted else "left out",
        }
        for event in summary.events
    ]
    return pd.DataFrame(rows)


def coverage_text(share: float) -> str:
    """Rounded down, so that 100% means that nothing is missing."""
    return f"{math.floor(1000 * share + 1e-6) / 10:g}%"


def _energies(table: pd.DataFrame, summary: Summary) -> pd.DataFrame:
    """All with the same decimals, so that a column can be read down."""
    typical = table["baseline"].abs().median()
    decimals = max(0, 3 - math.floor(math.log10(typical))) if typical > 0 else 0
    text = table[["baseline", "actual", "saving", "lower", "upper"]].map(
        lambda value: "–" if math.isnan(value) else f"{value:z,.{decimals}f}"
    )
    shown = {titled(name.capitalize(), summary.unit): text[name] for name in ("baseline", "actual", "saving")}
    ends = (text["lower"] + " to " + text["upper"]).replace("– to –", "–")
    return pd.DataFrame(shown | {f"{percent(summary.options.confidence)} interval": ends})
