"""A user's own estimators in a saved model. skops is slow to import, so only they pay for it."""

import io
import pickle
import pkgutil
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED

import numpy as np
import sklearn
import skops.io

from energy_tune.core.errors import UserError
from energy_tune.models.scikit import predict_probe, quiet_on_one_thread
from energy_tune.store.skops_archive import copy_without_types, read_archive
from energy_tune.store.trust import check_trust

# skops itself trusts scikit-learn's public estimators. These others are built from data alone.
TRUSTED_PARTS = re.compile(
    r"""collections\.OrderedDict
    | lightgbm\.(basic\.Booster | sklearn\.LGBMRegressor)
    | xgboost\.(core\.Booster | sklearn\.XGB(RF)?Regressor)
    | scipy\.interpolate\._bsplines\._?BSpline
    | numpy\.dtype
    | sklearn\.(
        _loss\.(_loss|loss|link)\.\w+
        | ensemble\._hist_gradient_boosting\.predictor\.TreePredictor
        | gaussian_process\.kernels\.\w+
        | metrics\._dist_metrics\.\w+
        | neighbors\._(ball_tree\.BallTree|kd_tree\.KDTree)
        | neural_network\._stochastic_optimizers\.\w+
        | tree\._tree\.Tree
        | utils\._bunch\.Bunch
    )""",
    re.VERBOSE,
)


TRUSTED_FUNCTIONS = re.compile(
    r"scipy\._(lib|external)\.array_api_compat\.numpy\._aliases\.asarray"
)  # in a spline


# What building an estimator raises if its library has changed.
VERSION_ERRORS = (TypeError, ValueError, ImportError, AttributeError)


def save_estimator(estimator: Any, path: Path) -> None:
    """A few predictions go along, by which another version of scikit-learn proves that it reads it right."""
    probe, expected = predict_probe(estimator)
    stored = {"estimator": estimator, "probe": probe, "expected": expected, "version": sklearn.__version__}
    skops.io.dump(stored, path, compression=ZIP_DEFLATED, compresslevel=1)


def foreign_types(path: Path) -> list[str]:
    return [part for part in skops.io.get_untrusted_types(file=path) if not _is_trusted(part)]


def load_estimator(path: Path, trust: Collection[str]) -> Any:
    version, parts = read_archive(path)["version"], skops.io.get_untrusted_types(file=path)
    with quiet_on_one_thread():
        try:
            if version != sklearn.__version__:  # so that nobody is asked to trust what cannot open
                _build_trusted_parts(path, parts)
            check_trust(path.parent, [part for part in parts if not _is_trusted(part)], trust)
            for part in parts:  # to name a missing module
                _resolve_type(part)
            stored = skops.io.load(path, trusted=parts)
        except VERSION_ERRORS:
            if version == sklearn.__version__:
                raise
            raise _other_version(path, version) from None
        _TreeChecker(stored["probe"].shape[1]).dump(stored["estimator"])
        if not _repeats_its_predictions(stored):
            raise _other_version(path, version)
    return stored["estimator"]


def _build_trusted_parts(path: Path, parts: Collection[str]) -> None:
    """Raise one of VERSION_ERRORS unless scikit-learn can build its own parts. No foreign code runs."""
    for part in parts:
        if part.startswith("_loss."):  # scikit-learn 1.7 and 1.8 gave its compiled losses this module name
            raise ImportError(part)
        if part.startswith("sklearn."):
            pkgutil.resolve_name(part)
    foreign = [part for part in parts if not _is_trusted(part)]
    if foreign:
        skops.io.loads(
            copy_without_types(path, foreign), trusted=[part for part in parts if part not in foreign]
        )


def _other_version(path: Path, version: str) -> UserError:
    return UserError(
        f"{path} was saved with scikit-learn {version}, and does not open the same with "
        f"{sklearn.__version__}. Install scikit-learn=={version}, or tune anew."
    )


def _is_trusted(name: str) -> bool:
    if TRUSTED_FUNCTIONS.fullmatch(name):
        return True
    if not TRUSTED_PARTS.fullmatch(name):
        return False
    found = _resolve_type(name)
    return isinstance(found, type) and found.__module__.startswith(name.partition(".")[0])


def _resolve_type(name: str) -> Any:
    try:
        return pkgutil.resolve_name(name)
    except ImportError, AttributeError:
        raise UserError(f"The saved model needs {name}. Install {name.partition('.')[0]}.") from None


def _repeats_its_predictions(stored: dict[str, Any]) -> bool:
    try:
        return np.allclose(stored["estimator"].predict(stored["probe"]), stored["expected"], equal_nan=True)
    except AttributeError, TypeError, ValueError:
        return False


class _TreeChecker(pickle.Pickler):
    """scikit-learn follows a tree's indices unchecked. A pickler visits every part of an estimator."""

    def __init__(self, inputs: int) -> None:
        super().__init__(io.BytesIO())
        self.inputs = inputs

    def persistent_id(self, part: Any) -> str | None:
        match type(part).__name__:
            case "Tree":
                inner, links = part.children_left != -1, (part.children_left, part.children_right)
                columns = part.feature
            case "TreePredictor":
                inner, links = part.nodes["is_leaf"] == 0, (part.nodes["left"], part.nodes["right"])
                columns = part.nodes["feature_idx"]
            case _:
                return None
        children, columns = np.array(links)[:, inner], columns[inner]
        leads_down = (children > np.flatnonzero(inner)) & (children < len(inner))
        if not (len(inner) and leads_down.all() and ((columns >= 0) & (columns < self.inputs)).all()):
            raise ValueError("a decision tree points outside itself")
        return "checked"
