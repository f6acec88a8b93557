"""`explain`: what drives a tuned model's predictions."""

from collections.abc import Mapping
from pathlib import Path

from energy_tune.analysis.explain.explain import Explain, explanation_of
from energy_tune.analysis.explain.explanation import Explanation
from energy_tune.api.parts import HasModel, PartOutput
from energy_tune.api.results import model_of
from energy_tune.config.command import command_values, joined, overrides_of, part
from energy_tune.config.schema import Machine
from energy_tune.core.workers import one_thread_a_fit


def explain(study: HasModel, *overrides: str) -> Explanation:
    """SHAP values, interactions and Sobol indices. Nothing is written unless `output_dir` is given.

    Args:
        study: A study, its model, or the folder of either.
        *overrides: Words as on the command line, such as "rows=200".

    >>> import energy_tune
    >>> study = energy_tune.run("dataset=trnsys49", "runs=1", "iterations=8")
    >>> explain(study, "rows=10").sobol["feature"][0]
    'south_window_ratio'
    """
    return run_explain(study, overrides_of(overrides), in_place=False)[0]


def run_explain(
    study: HasModel, typed: Mapping[str, str | None], in_place: bool
) -> tuple[Explanation, Path | None]:
    """The explanation, and the folder that it was written to."""
    values = command_values(typed, joined(Explain, Machine))
    config, machine = part(Explain, values), part(Machine, values)
    model = model_of(study, config.trust)
    output = PartOutput(study, machine.output_dir, "explain") if machine.output_dir or in_place else None
    with machine.connected(), one_thread_a_fit():
        explanation = explanation_of(model, config, machine.workers)
    if output:
        output.write(explanation.write)
    return explanation, output.path if output else None
