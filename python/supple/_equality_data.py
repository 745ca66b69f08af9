"""The arrays of `eq_data`, whose rows may be assigned without their last entry.

That entry says whether mj_setConst derives a weld's pose. MuJoCo 3 has none, and programs such as
Metaworld assign its rows of 11, which state the pose.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

_WIDTH = 12


class EqualityData(np.ndarray[Any, np.dtype[np.float64]]):
    def __setitem__(self, key: Any, value: Any) -> None:
        if np.shape(value)[-1:] == (_WIDTH - 1,) and self._selects_whole_rows(key):
            value = np.insert(np.asarray(value, float), _WIDTH - 1, 0, axis=-1)
        super().__setitem__(key, value)

    def _selects_whole_rows(self, key: Any) -> bool:
        if self.shape[-1:] != (_WIDTH,) or self.strides[-1] != self.itemsize:
            return False
        row = np.arange(_WIDTH)
        selected = np.broadcast_to(row, self.shape)[key]
        return selected.shape[-1:] == row.shape and bool((selected == row).all())

    # What is computed from it, printed or stored is a plain array.
    def __array_wrap__(self, array: NDArray[Any], *_: Any) -> Any:
        plain = np.asarray(array)
        return plain if plain.ndim else plain[()]

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def __reduce_ex__(self, protocol: Any) -> Any:
        return np.asarray(self).__reduce_ex__(protocol)
