"""What `design` finds, and its folders: one best design, or a Pareto front."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from energy_tune.store.parts import read_about, write_part
from energy_tune.store.records import read_table
from energy_tune.study.result import Record


class About(Record):
    sentences: list[str]
    cautions: list[str]
    inputs: list[str]

    def __str__(self) -> str:
        return "\n".join([*self.sentences, *self.cautions])


class ProposalAbout(About):
    target: str
    unit: str


@dataclass(frozen=True, repr=False, eq=False)
class Proposal:
    """The design with the least prediction. Its DataFrames have the columns of the files of the same names.

    Attributes:
        about: Its `sentences` and `cautions` are the answer in plain words.
        designs: The proposal, the best simulated design and the nearest one.
        slices: The prediction as each input alone leaves the proposal.
    """

    about: ProposalAbout
    designs: pd.DataFrame
    slices: pd.DataFrame

    def __repr__(self) -> str:
        return str(self.about)

    def write(self, path: Path) -> None:
        write_part(path, {"designs": self.designs, "slices": self.slices}, self.about.model_dump())

    @classmethod
    def read(cls, path: Path) -> Self:
        about, designs = read_about(path, ProposalAbout), read_table(path / "designs.csv", ["lower", "upper"])
        return cls(about, designs, read_table(path / "slices.csv", text=["input", "value"]))


class FrontAbout(About):
    units: dict[str, str]  # by objective
    compromise: int  # its row of the front


@dataclass(frozen=True, repr=False, eq=False)
class ParetoFront:
    """The designs that no other beats in every objective.

    Attributes:
        about: Its `sentences` and `cautions` are the answer in plain words, and `compromise` is the row of
            the design that is nearest to being best in everything.
        front: A row for each design: its inputs, its objectives and their 90% intervals.
        simulated: The designs of the data that keep to the limits, with the objectives that it gives them.
    """

    about: FrontAbout
    front: pd.DataFrame
    simulated: pd.DataFrame

    def __repr__(self) -> str:
        return str(self.about)

    def write(self, path: Path) -> None:
        write_part(path, {"front": self.front, "simulated": self.simulated}, self.about.model_dump())

    @classmethod
    def read(cls, path: Path) -> Self:
        about = read_about(path, FrontAbout)
        return cls(
            about, read_table(path / "front.csv", list(about.units)), read_table(path / "simulated.csv")
        )
