"""The user's non-routine adjustments: what the baseline would also have used, for a cause it cannot know."""

import re

import numpy as np
import pandas as pd

from energy_tune.analysis.savings.ledger import spread_over_days
from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError
from energy_tune.core.words import quoted
from energy_tune.data.time.periods import within

ADJUSTMENT = re.compile(r"(?P<period>[^=]+)=\s*(?P<amount>[+-]?\d+(\.\d+)?)\s*(?P<per>%|/day|)")


def compute_adjustment(text: str, ledger: pd.DataFrame) -> Array:
    """Return what PERIOD=1200 (in all), PERIOD=40/day or PERIOD=5% adds to each row's baseline."""
    if not (match := ADJUSTMENT.fullmatch(text.strip())):
        raise UserError(
            f"adjust: {quoted(text)} is not PERIOD=AMOUNT. Write 2024-03-01..2024-05-31=1200 for a total, "
            "2024-03..=40/day, or 2024-07=-5%, with no unit and no thousands separator."
        )
    share, amount = _share_within(match["period"], ledger), float(match["amount"])
    if not share.any():
        raise UserError(f"adjust: {quoted(text)} lies outside the reporting period. Check its dates.")
    if match["per"] == "%":
        return share * ledger["baseline"].to_numpy() * amount / 100
    days = share * ledger["days"].to_numpy()
    return days * amount / (1 if match["per"] else days.sum())


def find_adjusted_rows(texts: tuple[str, ...], ledger: pd.DataFrame) -> Array:
    """Mark the rows that lie in the period of any adjustment."""
    shares = [_share_within(text.partition("=")[0].strip(), ledger) for text in texts]
    return np.any([np.zeros(len(ledger)), *shares], axis=0)


def _share_within(period: str, ledger: pd.DataFrame) -> Array:
    """A bill may lie partly in the period."""
    days = spread_over_days(ledger)
    inside = within((period,), days["start"].to_numpy("datetime64[s]").astype(np.int64), "adjust")
    return pd.Series(inside, days.index).groupby(level=0).mean().to_numpy()
