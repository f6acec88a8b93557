"""The package's optimizers and score surface as a scikit-learn search."""

import warnings
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any, Literal, Self

import numpy as np
import sklearn.svm
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, MetaEstimatorMixin, RegressorMixin, clone
from sklearn.exceptions import FitFailedWarning
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, check_random_state, get_tags, indexable
from sklearn.utils.validation import check_is_fitted

from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError, suggest
from energy_tune.core.failures import by_cause
from energy_tune.core.progress import Progress
from energy_tune.core.settings import validated
from energy_tune.core.space import Range, Space
from energy_tune.core.workers import ALONE, Workers
from energy_tune.estimators.svr import SVR
from energy_tune.optimizers import Search
from energy_tune.optimizers.settings import Budget, check_search, named_optimizer
from energy_tune.search.evaluator import Evaluator
from energy_tune.search.resolution import resolution_in_r2
from energy_tune.search.runs import SearchResult, SearchTask, search_runs


class MetaheuristicSearchCV(MetaEstimatorMixin, RegressorMixin, BaseEstimator):
    """Tune a regressor or a pipeline by cross-validation, with any optimizer of the command line.

    Args:
        estimator: Any regressor or pipeline.
        space: For each parameter, a range as the YAML files give it, a list of choices, or a fixed value.
        optimizer: The name of one of the package's, or a function of your own.
        optimizer_params: Changes to the optimizer's parameters.
        population, iterations, patience: The budget of the one run.
        cv, scoring, n_jobs, random_state: As in scikit-learn's searches.
        evaluation: With "auto", an RBF SVR scored by R² is searched on the audited score surface.

    Attributes:
        cv_results_: Every candidate that was really fitted. The best of those is refitted.
        convergence_: A DataFrame with the best and the mean score of each iteration.

    >>> x = np.linspace(0, 6, 60)[:, None]
    >>> space = {"C": {"low": 0.1, "high": 100, "log": True}}
    >>> tuned = MetaheuristicSearchCV(SVR(), space, optimizer="pso", iterations=2, random_state=0)
    >>> tuned.fit(x, np.sin(x[:, 0])).score(x, np.sin(x[:, 0])) > 0.9
    True
    """

    def __init__(
        self,
        estimator: Any,
        space: Mapping[str, Any],
        *,
        optimizer: str | Callable[..., Search] = "hoa",
        optimizer_params: Mapping[str, Any] | None = None,
        population: int = 30,
        iterations: int = 100,
        patience: int | None = None,
        cv: Any = 3,
        scoring: Any = None,
        evaluation: Literal["auto", "exact"] = "auto",
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator, self.space = estimator, space
        self.optimizer, self.optimizer_params = optimizer, optimizer_params
        self.population, self.iterations, self.patience = population, iterations, patience
        self.cv, self.scoring, self.evaluation = cv, scoring, evaluation
        self.n_jobs, self.random_state = n_jobs, random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        X, y, groups = indexable(X, y, groups)
        self.scorer_ = check_scoring(self.estimator, self.scoring)
        folds = list(check_cv(self.cv).split(X, y, groups))  # a shuffling splitter must shuffle only once

        def fold_scores(parameters: dict[str, Any]) -> Array:
            candidate = self._with(parameters)
            return cross_val_score(candidate, X, y, scoring=self.scorer_, cv=folds, error_score="raise")

        space, workers = self._checked_space(), Workers(self.n_jobs or 1)
        trials = _Trials(space, fold_scores, workers, isinstance(self._last_step, SVR), self.population)
        # Optimizers expect a loss that is 0 at best: scikit-learn's scores are best at 1 or at 0.
        trials.ideal, trials.smooth = 0 if str(self.scoring).startswith("neg_") else 1, self._is_smooth(space)
        found = self._search(trials, rows=sum(map(len, folds[0])))
        self.convergence_ = found.convergence(space, lambda loss: trials.ideal - loss)
        self.cv_results_ = results = trials.results(len(folds))
        self.best_index_ = int(results["rank_test_score"].argmin())
        self.best_params_ = results["params"][self.best_index_]
        self.best_score_ = float(results["mean_test_score"][self.best_index_])
        self.best_estimator_ = self._with(self.best_params_).fit(X, y)
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(self.best_estimator_, name):
                setattr(self, name, getattr(self.best_estimator_, name))
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.best_estimator_.predict(X)

    def score(self, X: Any, y: Any) -> float:
        """By `scoring`, as in scikit-learn's own searches."""
        check_is_fitted(self)
        return self.scorer_(self.best_estimator_, X, y)

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.input_tags, tags.target_tags = deepcopy(inner.input_tags), deepcopy(inner.target_tags)
        return tags

    def _search(self, trials: _Trials, rows: int) -> SearchResult:
        optimizer = named_optimizer(self.optimizer, **(self.optimizer_params or {}))
        budget = validated(
            Budget, {key: getattr(self, key) for key in ("population", "iterations", "patience")}
        )
        check_search(optimizer, budget, is_weights=False)
        seed = int(check_random_state(self.random_state).randint(2**31))

        def loss(point: Array) -> float:
            return float(trials.losses(point[None])[0])

        task = SearchTask(
            Evaluator(trials),
            optimizer,
            budget,
            {0: seed},
            rows,
            "auto",
            lambda p: resolution_in_r2(loss(p)),
        )
        if not task.planned([0]):
            raise UserError("There is nothing to search: give `space` a range, and name an optimizer.")
        return next(search_runs(task, [0], lambda run, found: found, ALONE, Progress()))

    def _checked_space(self) -> Space:
        known, parameters = self.estimator.get_params(), {}
        for name, given in self.space.items():
            if name not in known:
                raise UserError(f"The estimator has no parameter '{name}'. {suggest(name, known)}")
            given = {"choices": given} if isinstance(given, list) else given
            parameters[name] = validated(Range, given, f"space.{name}") if isinstance(given, dict) else given
        return Space(parameters)

    def _is_smooth(self, space: Space) -> bool:
        if self.evaluation not in ("auto", "exact"):
            raise UserError(f"evaluation must be 'auto' or 'exact', not {self.evaluation!r}.")
        last = self._last_step
        is_rbf = isinstance(last, SVR) or (isinstance(last, sklearn.svm.SVR) and last.kernel == "rbf")
        of_the_svr = all(name.rpartition("__")[2] in ("C", "gamma", "epsilon") for name in self.space)
        by_r2 = self.scoring in (None, "r2")
        return self.evaluation == "auto" and is_rbf and of_the_svr and by_r2 and not space.discrete.any()

    @property
    def _last_step(self) -> Any:
        return self.estimator[-1] if isinstance(self.estimator, Pipeline) else self.estimator

    def _with(self, parameters: dict[str, Any]) -> Any:
        return clone(self.estimator).set_params(**clone(parameters, safe=False))


class _Trials:
    """Every candidate that was fitted, each once. As an objective, it shares out its own work."""

    smooth = releases_gil = remember = False
    key: str | None = None
    ideal = 1

    def __init__(
        self,
        space: Space,
        fold_scores: Callable[[dict[str, Any]], Array],
        workers: Workers,
        threads: bool,
        most_failures: int,  # before any success; then the fault is not the candidates'
    ) -> None:
        self.space, self.fold_scores, self.workers, self.threads = space, fold_scores, workers, threads
        self.most_failures = most_failures
        self.scored: dict[tuple[float, ...], Array] = {}
        self.failed: dict[tuple[float, ...], Exception] = {}

    def losses(self, values: Array) -> Array:
        """From the mean score over the folds; NaN where a fit failed."""
        points, fold_scores = list(map(tuple, values.tolist())), self.fold_scores

        def attempt(parameters: dict[str, Any]) -> Array | Exception:
            try:
                return fold_scores(parameters)
            except Exception as error:
                return error

        new = [
            point for point in dict.fromkeys(points) if point not in self.scored and point not in self.failed
        ]
        candidates = [self.space.named(np.array(point)) for point in new]
        for point, outcome in zip(
            new, self.workers.map(attempt, candidates, threads=self.threads), strict=True
        ):
            if isinstance(outcome, Exception):
                self.failed[point] = outcome
            else:
                self.scored[point] = outcome
        if not self.scored and len(self.failed) >= self.most_failures:
            raise next(iter(self.failed.values()))
        return self.ideal - np.array([self.scored[p].mean() if p in self.scored else np.nan for p in points])

    def results(self, folds: int) -> dict[str, Any]:
        """In the layout of scikit-learn's `cv_results_`."""
        if self.failed:
            if not self.scored:
                raise next(iter(self.failed.values()))
            causes = by_cause({f"{type(error).__name__}: {error}": 1} for error in self.failed.values())
            told = "\n".join(f"{failed} with {cause}" for cause, failed in causes.items())
            warnings.warn(f"{len(self.failed)} candidates failed:\n{told}", FitFailedWarning, 3)
        parameters = [self.space.named(np.array(point)) for point in self.scored]
        scores = np.array(list(self.scored.values()))
        means = scores.mean(1)
        return (
            {"params": parameters}
            | {f"param_{name}": [each[name] for each in parameters] for name in self.space.names}
            | {f"split{fold}_test_score": scores[:, fold] for fold in range(folds)}
            | {"mean_test_score": means, "std_test_score": scores.std(1)}
            | {"rank_test_score": rankdata(np.nan_to_num(-means, nan=np.inf), "min")}
        )
