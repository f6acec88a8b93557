"""Test functions for optimizers: the classic ones, and CEC2017 through minionpy."""

import math
import platform
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from energy_tune.core.arrays import Array
from energy_tune.core.errors import UserError, suggest

# F2 was withdrawn from the competition.
CEC2017 = tuple(f"F{number}" for number in range(1, 31) if number != 2)
CEC_DIMENSIONS = (10, 30, 50, 100)  # those that have all of the functions


def sphere(x: Array) -> Array:
    return np.vecdot(x, x)


def schwefel_2_22(x: Array) -> Array:
    return np.abs(x).sum(1) + np.abs(x).prod(1)


def schwefel_1_2(x: Array) -> Array:
    return sphere(x.cumsum(1))


def schwefel_2_21(x: Array) -> Array:
    return np.abs(x).max(1)


def rosenbrock(x: Array) -> Array:
    return 100 * sphere(x[:, 1:] - x[:, :-1] ** 2) + sphere(x[:, :-1] - 1)


def step(x: Array) -> Array:
    return sphere(np.floor(x + 0.5))


def rastrigin(x: Array) -> Array:
    return (x * x + 10 * (1 - np.cos(2 * np.pi * x))).sum(1)


def ackley(x: Array) -> Array:
    funnel = -20 * np.expm1(-0.2 * np.sqrt(sphere(x) / x.shape[1]))
    return funnel + (math.e - np.exp(np.cos(2 * np.pi * x).mean(1)))


def griewank(x: Array) -> Array:
    return sphere(x) / 4000 + (1 - np.cos(x / np.sqrt(np.arange(1, x.shape[1] + 1))).prod(1))


# With the bounds of Yao, Liu and Lin (IEEE Transactions on Evolutionary Computation 3(2):82-102, 1999).
CLASSIC: dict[str, tuple[Callable[[Array], Array], float]] = {
    "sphere": (sphere, 100),
    "schwefel_2_22": (schwefel_2_22, 10),
    "schwefel_1_2": (schwefel_1_2, 100),
    "schwefel_2_21": (schwefel_2_21, 100),
    "rosenbrock": (rosenbrock, 30),
    "step": (step, 100),
    "rastrigin": (rastrigin, 5.12),
    "ackley": (ackley, 32),
    "griewank": (griewank, 600),
}


@dataclass(frozen=True)
class Function:
    """A function over a cube that is symmetric about zero. It takes a row a point."""

    name: str
    dimensions: int
    shifted: bool = False  # whether a classic one's optimum is moved off the centre; CEC's always are

    def check(self) -> None:
        if self.name not in (known := (*CLASSIC, *CEC2017)):
            raise UserError(
                f"suite.functions: there is no function '{self.name}'. {suggest(self.name, known)}"
            )
        if self.name in CEC2017:
            if self.dimensions not in CEC_DIMENSIONS:
                raise UserError(
                    f"CEC2017 is not defined in {self.dimensions} dimensions. "
                    f"Set suite.dimensions to one of {', '.join(map(str, CEC_DIMENSIONS))}."
                )
            _minionpy()

    @property
    def bound(self) -> float:
        return CLASSIC[self.name][1] if self.name in CLASSIC else 100.0

    @property
    def least(self) -> float:
        return 0.0 if self.name in CLASSIC else 100.0 * int(self.name[1:])

    def evaluator(self) -> Callable[[Array], Array]:
        if self.name in CEC2017:
            compiled = _minionpy().CEC2017Functions(int(self.name[1:]), self.dimensions)
            return lambda points: compiled(points.tolist())  # it reads lists faster than arrays
        formula = CLASSIC[self.name][0]
        if not self.shifted:
            return formula
        shift = self.bound / 2 * np.sin(np.arange(1, self.dimensions + 1))
        return lambda points: formula(points - shift)


def _minionpy() -> Any:
    # Some builds of minionpy change how errors leave Matplotlib's compiled part, which breaks later imports.
    import matplotlib.backends.backend_pdf
    import matplotlib.backends.backend_svg  # noqa: F401

    try:
        import minionpy
    except ImportError:
        raise UserError(
            "The CEC2017 functions need the minionpy package, which is built for Python 3.14 and no later "
            f"version; this is Python {platform.python_version()}. On Python 3.14, run: "
            "pip install minionpy. Or choose suite=classic."
        ) from None
    return minionpy
