"""What `explain` finds: tables, the answer in words, and their folder."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import pandas as pd

from energy_tune.analysis.explain.attribution import Method
from energy_tune.core.words import amount, count, listed
from energy_tune.store.parts import read_about, write_part
from energy_tune.store.records import read_table
from energy_tune.study.result import Record

METHODS = {
    "closed form": "exact, from the closed form that the RBF kernel allows",
    "enumeration": "exact, from every coalition of the inputs",
    "sampling": "estimated from seeded random orders of the inputs, and still add up to each prediction",
}
NEGLIGIBLE = 1e-6  # an interaction's size, as a share of the strongest input's


class About(Record):
    method: Method
    background_rows: list[int]
    seed: int
    weekday: str  # the name of the input that counts days from Monday
    season: str  # and of the one that counts the days of the year
    categories: list[str]
    target: str
    unit: str
    sobol_samples: int = 0  # 0.1.0 gave no Sobol indices
    rows_cut_at_zero: int = 0


@dataclass(frozen=True, repr=False, eq=False)
class Explanation:
    """What drives a model's predictions. Its DataFrames have the columns of the files of the same names.

    Attributes:
        importance: Each input's mean absolute SHAP value, and its share of their sum.
        shap_values, feature_values: The SHAP values and the inputs of each explained row.
        interactions: The strength of each pair of the leading inputs.
        contours: The mean prediction on a grid of each of the strongest pairs.
        sobol: Each input's first-order and total Sobol index, with their 95% margins.
        sentences: The answer in plain words, as the command prints it.
    """

    about: About
    importance: pd.DataFrame
    shap_values: pd.DataFrame
    feature_values: pd.DataFrame
    interactions: pd.DataFrame
    contours: pd.DataFrame
    sobol: pd.DataFrame

    def __repr__(self) -> str:
        return "\n".join(self.sentences)

    def write(self, path: Path) -> None:
        write_part(path, {f.name: getattr(self, f.name) for f in fields(self)[1:]}, self.about.model_dump())

    @classmethod
    def read(cls, path: Path) -> Self:
        about, pair = read_about(path, About), ["feature_a", "feature_b"]
        return cls(
            about,
            read_table(path / "importance.csv", ["mean_abs_shap", "share"], ["feature"]),
            read_table(path / "shap_values.csv", ["row", "base_value", "predicted"]),
            read_table(path / "feature_values.csv", ["row"], about.categories),
            read_table(path / "interactions.csv", text=pair),
            read_table(path / "contours.csv", text=pair),
            read_table(path / "sobol.csv", ["first_order", "total_order"], ["feature"])
            if about.sobol_samples
            else pd.DataFrame(),
        )

    @property
    def interacts(self) -> bool:
        strongest = self.importance["mean_abs_shap"].max()
        return bool((self.interactions["mean_abs_interaction"] > NEGLIGIBLE * strongest).any())

    @property
    def sentences(self) -> list[str]:
        return [*self.shap_sentences, *self.sobol_sentences]

    @property
    def shap_sentences(self) -> list[str]:
        top = [
            f"{row.feature} ({row.share:.1%})" for row in self.importance.head(3).itertuples() if row.share
        ]
        depend = f"depend most on {listed(top)}" if top else "are the same whatever the inputs"
        told = [f"The predictions of {self.about.target} {depend}."]
        if self.interacts:
            a, b, size = self.interactions.iloc[0]
            told.append(
                f"The strongest interaction is of {a} with {b}: {amount(size, self.about.unit)} on average."
            )
        else:
            told.append("No inputs interact: each adds its own effect.")
        background = count(len(self.about.background_rows), "training row")
        told.append(
            f"The SHAP values of {count(len(self.shap_values), 'row')}, against a background of "
            f"{background}, are {METHODS[self.about.method]}. They describe the model, not the building: "
            "inputs that move together can trade their shares."
        )
        if cut := self.about.rows_cut_at_zero:
            told.append(f"For {count(cut, 'row')} they add up to less than zero, where predict gives zero.")
        return told

    @property
    def sobol_sentences(self) -> list[str]:
        if self.sobol.empty or not self.sobol["total_order"].any():
            return []
        top, separate = self.sobol.iloc[0], min(self.sobol["first_order"].sum(), 1)
        return [
            f"By the Sobol indices, {top['feature']} causes {top['first_order']:z.0%} of the predictions' "
            f"variance alone, and {top['total_order']:.0%} with its interactions. All interactions together "
            f"cause {1 - separate:.0%}.",
            "These indices assume that each input varies over its values in the data independently of the "
            "others. Where inputs move together, they rest on combinations that the model never saw.",
        ]
