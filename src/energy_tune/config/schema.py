"""The whole config of one experiment, checked before any work starts."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from platformdirs import user_cache_path
from pydantic import Field, field_validator, model_validator

from energy_tune.core.errors import UserError
from energy_tune.core.settings import Settings, validated
from energy_tune.data.protocol import DataConfig
from energy_tune.optimizers.settings import Budget, Optimizer, build_optimizer, check_search

if TYPE_CHECKING:
    from energy_tune.core.workers import Workers
    from energy_tune.models.base import Model

MAX_CANDIDATES = 10**8
MAX_RUNS = 1000


class Machine(Settings):
    """Where the work is done and kept. No result depends on these."""

    n_jobs: int = Field(-1, ge=-1, le=1024)
    backend: Literal["local", "dask"] = "local"
    scheduler: str | None = None  # a Dask scheduler's address
    output_dir: str | None = None
    cache_dir: str | None = None

    @field_validator("n_jobs")
    @classmethod
    def _not_zero(cls, n_jobs: int) -> int:
        if n_jobs == 0:
            raise ValueError("give a number of cores, or -1 for all")
        return n_jobs

    @model_validator(mode="after")
    def _has_scheduler(self) -> Self:
        if (self.backend == "dask") != bool(self.scheduler):
            raise ValueError("backend=dask and scheduler=tcp://HOST:8786 go together. Give both or neither.")
        return self

    @property
    def workers(self) -> Workers:
        from energy_tune.core.workers import Workers

        return Workers(self.n_jobs, self.backend)

    @contextmanager
    def connected(self) -> Iterator[None]:
        """To the Dask cluster, if there is one."""
        if self.backend == "local":
            yield
            return
        try:
            from distributed import Client

            client = Client(self.scheduler, timeout=15)
        except ImportError:
            raise UserError('backend=dask needs Dask: pip install "dask[distributed]".') from None
        except (OSError, ValueError) as error:
            raise UserError(
                f"No Dask scheduler answers at {self.scheduler} ({error}). Check `scheduler`."
            ) from None
        with client:
            yield

    @property
    def cache(self) -> Path:
        return Path(self.cache_dir).expanduser() if self.cache_dir else user_cache_path("energy-tune")


class Config(DataConfig, Budget, Machine):
    """Every key. `model` and `optimizer` name their own schemas, which `Experiment` checks."""

    model: dict[str, Any]
    optimizer: dict[str, Any]
    runs: int = Field(10, ge=1, le=MAX_RUNS)
    fitness: Literal["mae", "mse", "rmse", "r2", "mape", "pbias", "wi", "cv_rmse", "nmbe"] = "r2"
    evaluation: Literal["auto", "exact", "surface"] = "auto"
    resolution: float = Field(1e-3, gt=0, le=0.01)  # in R²
    refit: bool | None = None  # whether the saved model is fitted on all rows; None decides by the split

    @model_validator(mode="after")
    def _not_too_many_runs(self) -> Self:
        if self.total_runs > MAX_RUNS:
            raise ValueError(f"split.outer_folds x split.repeats is over {MAX_RUNS:,}. Lower one of them.")
        return self

    @property
    def total_runs(self) -> int:
        """Under split=kfold each outer fold is one run, which keeps the best of `runs` searches."""
        return self.split.outer_folds * self.split.repeats if self.split.kind == "kfold" else self.runs

    @property
    def refits(self) -> bool:
        """Test rows that the user named may lie after a retrofit, which a baseline must not learn from."""
        return not (self.split.test_from or self.dataset.test_path) if self.refit is None else self.refit


class Experiment:
    """A config with its model and optimizer built."""

    def __init__(self, values: Mapping[str, Any], optimizer: Any = None, model: Any = None) -> None:
        """`optimizer` and `model` are a function and an estimator passed from Python, if any."""
        self.config = validated(Config, values)
        self.optimizer: Optimizer = build_optimizer(self.config.optimizer, optimizer)

        from energy_tune.models.build import build_model  # slow to import, so after the cheap checks
        from energy_tune.models.selection import check_selection

        self.model: Model = build_model(self.config.model | ({} if model is None else {"estimator": model}))
        if self.config.issued and not self.model.correct_errors:
            raise UserError("issued always corrects the model by its errors. Leave model.correct_errors out.")
        check_search(self.optimizer, self.config, self.model.trains_weights)
        check_selection(self.model, self.config.features, self.optimizer.searches)
        if self.config.population * self.config.iterations > MAX_CANDIDATES:
            raise UserError(f"population x iterations is over {MAX_CANDIDATES:,}. Lower one of them.")

    @property
    def reseeds_model(self) -> bool:
        return self.model.is_random and (self.model.reseed or self.optimizer.deterministic)

    @property
    def runs_apart(self) -> bool:
        """Whether each run has a split or a model's seed of its own, and so shares no fit with the others."""
        return self.config.split.varies or self.reseeds_model

    def model_seed(self, run: int) -> int:
        from energy_tune.search.runs import run_seed

        return run_seed(self.config.seed, run) if run and self.reseeds_model else self.config.seed

    def resolved(self) -> dict[str, Any]:
        """Every value, defaults included, as plain data that builds this experiment again."""
        sections = {
            "model": self.model.model_dump(mode="json", by_alias=True),
            "optimizer": self.optimizer.model_dump(),
        }
        return self.config.model_dump(mode="json") | sections
