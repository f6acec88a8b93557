"""Names for the kinds of array that cross module boundaries."""

from typing import Any

from numpy.typing import NDArray

type Array = NDArray[Any]
type Indices = NDArray[Any]
