"""Which inputs a study with features.select chose, as a sentence and as a part of its page."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from energy_tune.core.words import count, some
from energy_tune.study.result import StudyResult

if TYPE_CHECKING:
    from energy_tune.report.page import Blocks


def selection_sentences(results: StudyResult) -> Iterator[str]:
    if choice := results.manifest.notes.get("selection"):
        kept = [name for name, chosen in choice.items() if chosen]
        yield f"The model keeps {len(kept)} of {count(len(choice), 'input')}: {some(kept, 10)}."


def selection_blocks(results: StudyResult) -> Blocks:
    from energy_tune.report.page import Grid  # it imports matplotlib, which the terminal does without

    if not (choice := results.manifest.notes.get("selection")):
        return
    features, shares = results.manifest.config["features"], results.tables["selection"]
    told = [
        *selection_sentences(results),
        f"Each input has to lower the error by {100 * features['price']:g}% to be worth keeping. The "
        "cross-validated scores and the convergence curves include that price; the train and test scores "
        "do not.",
    ]
    if features["stepwise"]:
        told.append("After each search, single inputs were added or dropped while that helped (the polish).")
    yield " ".join(told)
    frame = pd.DataFrame(
        {
            "Input": shares["feature"],
            "In the saved model": ["yes" if choice.get(name) else "no" for name in shares["feature"]],
            "Runs that chose it (%)": 100 * shares["share_of_runs"].round(3),
        }
    )
    yield Grid("How often each input was chosen.", frame, labels=2, bars=frame.columns[-1])
