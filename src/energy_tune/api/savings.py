"""`energy-tune savings`: what a reporting period saved against a tuned baseline."""

from os import PathLike
from pathlib import Path

from energy_tune.analysis.savings.estimate import estimate_savings
from energy_tune.analysis.savings.folder import SAVINGS_FILES, save_savings
from energy_tune.analysis.savings.reporting import check_model
from energy_tune.analysis.savings.result import Savings
from energy_tune.analysis.savings.settings import SavingsOptions
from energy_tune.api.new_rows import ReadsNewRows, config_of
from energy_tune.api.results import Study, model_of
from energy_tune.data.io.frames import Source
from energy_tune.report import pages
from energy_tune.store.writer import InputFiles, OutputDirectory
from energy_tune.study.model import TunedModel


class SavingsConfig(ReadsNewRows, SavingsOptions):
    typical_year: str | None = None  # an EPW file, or any other year of weather
    output_dir: str | None = None


def savings(
    study: Study | TunedModel | str | PathLike[str],
    *overrides: str,
    data: Source | None = None,
    weather: Source | None = None,
    typical_year: Source | None = None,
) -> Savings:
    """The saving of a reporting period against a baseline. Nothing is written unless `output_dir` is given.

    Args:
        study: A study that was tuned on the period before the change, its model, or its folder.
        *overrides: Words as on the command line, such as "confidence=95" or "dataset.exclude=2024-08".
        data: The reporting period, as a DataFrame or a file, in place of `input`.
        weather: A DataFrame or a file, in place of `dataset.weather`.
        typical_year: A year of weather to normalise the saving to, such as an EPW file.

    Raises:
        UserError: For a mistake in the keys or the data, and for a model that can give no saving.

    >>> import energy_tune, numpy as np, pandas as pd
    >>> days = pd.date_range("2022-01-01", "2023-12-31", name="date")
    >>> meter = pd.DataFrame({"temperature": 10 - 9 * np.cos(np.arange(730) / 58)}, days)
    >>> meter["kwh"] = 900 - 20 * meter["temperature"] + np.random.default_rng(0).normal(0, 9, 730)
    >>> meter.loc["2023", "kwh"] *= 0.8
    >>> words = "dataset=file", "dataset.target=kwh", "model=linear", "optimizer=none", "runs=1"
    >>> result = savings(energy_tune.run(*words, data=meter.loc["2022"]), data=meter.loc["2023"])
    >>> result.finding, round(result.total.share, 2)
    ('saving', 0.2)
    """
    config = config_of(SavingsConfig, overrides, data, weather, typical_year=typical_year)
    return run_savings(model_of(study, config.trust), config)


def run_savings(model: TunedModel, config: SavingsConfig) -> Savings:
    output, patterns = None, (*SAVINGS_FILES, *pages.PAGE_FILES)
    if config.output_dir:
        inputs = InputFiles([*config.list_paths(model), config.typical_year])
        output = OutputDirectory(Path(config.output_dir).expanduser(), "savings", inputs=inputs)
        output.check(*patterns)
    check_model(model)
    new = config.read(model, every_step=True)
    typical = model.pipeline.read_weather(config.typical_year) if config.typical_year else None
    result = estimate_savings(model, new, config, typical_weather=typical)
    if output:
        with output.publish(*patterns) as staging:
            save_savings(result, staging.path)
            pages.write_savings_page(staging)
    return result
