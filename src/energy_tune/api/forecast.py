"""`forecast`: recent readings and forecast weather in, the coming rows out."""

from os import PathLike

import pandas as pd

from energy_tune.analysis.forecast.future import Forecast, forecast_of
from energy_tune.api.new_rows import ReadsNewRows, config_of
from energy_tune.api.results import Study, model_of
from energy_tune.core.progress import logger
from energy_tune.data.io.frames import Source
from energy_tune.store.writer import OutputFile
from energy_tune.study.model import TunedModel


class ForecastConfig(ReadsNewRows):
    output: str | None = None


def forecast(
    study: Study | TunedModel | str | PathLike[str],
    *overrides: str,
    data: Source | None = None,
    weather: Source | None = None,
) -> pd.DataFrame:
    """The load of the steps after the last reading, with 90% intervals.

    Args:
        study: A study, its model or its folder. Tune it with `issued` and `horizon`.
        *overrides: Words as on the command line. "output=FILE.csv" also writes the table.
        data: The recent readings. They may end in rows that have weather and no reading.
        weather: The weather of those readings and of the time to forecast, if the model needs any.

    Returns:
        The columns `timestamp`, `predicted`, `lower` and `upper`.

    >>> import numpy as np, energy_tune
    >>> times = pd.date_range("2024-01-01", periods=24 * 43, freq="h")
    >>> kwh = 9 + 5 * (times.hour // 8 == 1) + np.random.default_rng(0).random(len(times))
    >>> frame = pd.DataFrame({"time": times, "kwh": kwh})
    >>> keys = "dataset.target=kwh", "model=towt", "optimizer=none", "issued=00:00", "horizon=24"
    >>> study = energy_tune.run(*keys, "runs=1", data=frame[:-24])
    >>> forecast(study, data=frame.assign(kwh=frame["kwh"][:-24])).shape
    (24, 4)
    """
    config = config_of(ForecastConfig, overrides, data, weather)
    result = run_forecast(model_of(study, config.trust), config)
    for caution in result.cautions:
        logger.warning(caution)
    return result.table


def run_forecast(model: TunedModel, config: ForecastConfig) -> Forecast:
    output = OutputFile(config.output, "forecast", config.list_paths(model)) if config.output else None
    result = forecast_of(model, config.read(model, ahead=model.pipeline.has_time))
    if output:
        output.write(result.table)
    return result
