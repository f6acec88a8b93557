"""Hashes of arrays that are stored, and must therefore not depend on the version of Python."""

import pickle
from typing import Any

import numpy as np
from joblib.hashing import NumpyHasher

# `joblib.hash` pickles dtypes with Python's default protocol. 0.1.0 and 0.2.0 stored its hashes, so theirs
# have protocol 4 if they ran on Python 3.11 to 3.13.
PROTOCOL, EARLIER_PROTOCOL = 5, 4


def compute_hash(value: Any, protocol: int) -> str:
    """Return what `joblib.hash(value)` does on a Python whose default pickle protocol is `protocol`."""

    class FixedProtocolHasher(NumpyHasher):
        def save(self, part: Any) -> None:
            if isinstance(part, np.dtype):
                self._hash.update(b"_HASHED_DTYPE" + pickle.dumps(part, protocol))
            else:
                super().save(part)

    return FixedProtocolHasher().hash(value)
