"""`plan`: which simulations to run."""

from os import PathLike
from pathlib import Path

from energy_tune.analysis.design.factors import read_factors
from energy_tune.analysis.design.plan import SimulationPlan, plan_of
from energy_tune.config.command import command_values, overrides_of
from energy_tune.core.settings import Settings, validated
from energy_tune.data.settings import Dataset
from energy_tune.store.writer import OutputFile


class Plan(Settings):
    factors: str
    output: str | None = None
    dataset: Dataset = Dataset()  # how a table of factors is written, where it does not show


def plan(factors: str | PathLike[str], *overrides: str) -> SimulationPlan:
    """An orthogonal array of simulations. Nothing is written unless `output` is given.

    Args:
        factors: A YAML file with a line for each factor, or a table with a column for each.
        *overrides: Words as on the command line, such as "output=runs.csv".

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (path := Path(folder, "factors.yaml")).write_text("{a: [1, 2], b: [1, 2], c: [no, yes]}")
    ...     plan(path).runs.shape
    (4, 3)
    """
    return run_plan(
        validated(Plan, command_values(overrides_of(overrides), Plan) | {"factors": str(factors)})
    )


def run_plan(config: Plan) -> SimulationPlan:
    output = OutputFile(config.output, "plan", [config.factors]) if config.output else None
    found = plan_of(read_factors(Path(config.factors).expanduser(), config.dataset))
    if output:
        output.write(found.runs)
    return found
