"""`design`: the inputs for which tuned models predict the least energy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from energy_tune.analysis.design.best import Design, best_design
from energy_tune.analysis.design.pareto import Pareto, pareto_front
from energy_tune.analysis.design.results import ParetoFront, Proposal
from energy_tune.api.parts import HasModel, PartOutput
from energy_tune.api.results import model_of
from energy_tune.config.command import command_values, joined, overrides_of, part
from energy_tune.config.schema import Machine
from energy_tune.core.errors import UserError
from energy_tune.core.settings import UsesModel
from energy_tune.core.workers import one_thread_a_fit
from energy_tune.optimizers.settings import build_optimizer, check_search
from energy_tune.store.writer import OutputFile

ONE_OBJECTIVE_ONLY = {"optimizer", *Design.model_fields} - set(Pareto.model_fields)


class Files(UsesModel):
    output: str | None = None  # a copy of the main table


@dataclass(frozen=True)
class Designed:
    result: Proposal | ParetoFront
    folder: Path | None  # of the page
    table: Path | None  # the main one


def design(studies: HasModel | Sequence[HasModel], *overrides: str) -> Proposal | ParetoFront:
    """The design with the least prediction or, with several objectives, the Pareto front.

    Nothing is written unless `output` or `output_dir` is given.

    Args:
        studies: A study, its model or the folder of either; or a list of them, with an objective each.
        *overrides: Words as on the command line, such as "fixed.NAME=VALUE" or "cost.NAME=PRICE".

    >>> import energy_tune
    >>> study = energy_tune.run("dataset=trnsys49", "runs=1", "iterations=8")
    >>> design(study, "runs=1", "iterations=5").designs["design"].tolist()
    ['proposal', 'best simulated', 'nearest simulated']
    >>> design(study, "cost.wall_insulation_mm=20", "iterations=5").front["cost"].is_monotonic_decreasing
    True
    """
    several = list(studies) if isinstance(studies, list | tuple) else [studies]
    return run_design(several, overrides_of(overrides), in_place=False).result  # type: ignore[arg-type]


def run_design(studies: Sequence[HasModel], typed: Mapping[str, str | None], in_place: bool) -> Designed:
    """`in_place` writes into the first study's folder, if no `output_dir` is given."""
    if not studies:
        raise UserError("design needs at least one study.")
    values = command_values(typed, joined(Design, Pareto, Files, Machine), "design", ("optimizer",))
    files, machine = part(Files, values), part(Machine, values)
    output = OutputFile(files.output, "design") if files.output else None
    models = [model_of(study, files.trust) for study in studies]
    several = len(models) > 1 or bool(values.get("cost"))
    name, table_name = ("pareto", "front") if several else ("design", "designs")
    part_output = PartOutput(studies[0], machine.output_dir, name) if machine.output_dir or in_place else None
    result: Proposal | ParetoFront
    with machine.connected(), one_thread_a_fit():
        if several:
            _refuse_idle_keys(typed)
            result = pareto_front(models, part(Pareto, values))
        else:
            config, optimizer = part(Design, values), build_optimizer(values["optimizer"])
            check_search(optimizer, config, is_weights=False)
            result = best_design(models[0], config, optimizer, machine.workers)
    if part_output:
        part_output.write(result.write)
    if output:
        output.write(getattr(result, table_name))
    folder = part_output.path if part_output else None
    table = Path(files.output) if files.output else folder and folder / name / f"{table_name}.csv"
    return Designed(result, folder, table)


def _refuse_idle_keys(typed: Mapping[str, str | None]) -> None:
    if idle := [key for key in typed if key.partition(".")[0] in ONE_OBJECTIVE_ONLY]:
        raise UserError(
            f"{idle[0]} has no effect with several objectives, which one run of NSGA-II searches. "
            "Leave it out; population, iterations and seed set that search."
        )
