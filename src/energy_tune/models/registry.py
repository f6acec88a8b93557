"""The tags under which predictors are stored. A tag and its class's fields never change."""

import dataclasses
import pkgutil
from collections.abc import Callable

# Named, not imported, so that opening one kind of model waits for no other kind's libraries.
BUILT_IN = {
    "blend": "blend:BlendPredictor",
    "cnn_svr": "cnn_svr:CnnSvrPredictor",
    "corrected": "forecast:CorrectedPredictor",
    "dated": "meter.dated:DatedPredictor",
    "degree_days": "degree_days:DegreeDayPredictor",
    "forest_regressor": "regressors.forest:ForestRegressor",
    "gaussian_process": "gaussian_process:GaussianProcessPredictor",
    "issued": "issued.problem:IssuedPredictor",
    "kernel_regressor": "regressors.base:KernelRegressor",
    "layered_regressor": "regressors.base:LayeredRegressor",
    "linear": "linear:LinearPredictor",
    "median_regressor": "regressors.base:MedianRegressor",
    "meter": "meter.view:MeterPredictor",
    "meter_line": "meter.line:LinePredictor",
    "neighbors_regressor": "regressors.base:NeighborsRegressor",
    "network": "neural.network:NetworkPredictor",
    "non_negative": "non_negative:NonNegativePredictor",
    "per_day": "per_day:PerDayPredictor",
    "regressor": "regressors.base:RegressorPredictor",
    "scaling": "scaling:Scaling",
    "schedule": "meter.schedule:Schedule",
    "scikit": "scikit:ScikitPredictor",
    "selected": "selection:SelectedPredictor",
    "sequence": "neural.sequence:SequencePredictor",
    "stacked_regressor": "regressors.base:StackedRegressor",
    "svr": "svr:SvrPredictor",
    "trees": "meter.trees:TreesPredictor",
    "towt": "towt:TowtPredictor",
}
_registered: dict[str, type] = {}


def register_predictor[Kind: type](tag: str) -> Callable[[Kind], Kind]:
    """Store a `Predictor` of your own under a tag, so that saved models outlast a renaming of its class.

    Args:
        tag: A name that no other predictor has. Without one, a class is stored as module.Class.

    >>> import dataclasses
    >>> from energy_tune.models.base import Predictor
    >>> @register_predictor("mean")
    ... @dataclasses.dataclass(frozen=True)
    ... class Mean(Predictor):
    ...     value: float
    ...
    ...     def predict(self, rows):
    ...         return [self.value] * len(rows)
    """

    def register(kind: Kind) -> Kind:
        if tag in BUILT_IN or not dataclasses.is_dataclass(kind):
            raise ValueError(f"A predictor must be a dataclass, and its tag none of {', '.join(BUILT_IN)}.")
        _registered[tag] = kind
        return kind

    return register


def tag_of(kind: type) -> str:
    place = f"{kind.__module__.removeprefix('energy_tune.models.')}:{kind.__name__}"
    tags = [tag for tag in BUILT_IN if BUILT_IN[tag] == place] + [
        t for t in _registered if _registered[t] is kind
    ]
    return tags[0] if tags else f"{kind.__module__}.{kind.__name__}"


def class_of(tag: str) -> type | None:
    """It imports nothing but this package."""
    return (
        pkgutil.resolve_name(f"energy_tune.models.{BUILT_IN[tag]}")
        if tag in BUILT_IN
        else _registered.get(tag)
    )
