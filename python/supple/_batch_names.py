"""Named access to a batch: `batch.joint("knee").qpos` has a row for each world."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from supple.batch import Batch


def _locate(view: NDArray[Any], owner: object, names: Iterable[str]) -> tuple[str, int]:
    """The field of `owner` that `view` is a part of, and the entry at which it starts."""
    for name in names:
        whole = getattr(owner, name, None)
        if isinstance(whole, np.ndarray) and np.may_share_memory(view, whole):
            return name, (view.ctypes.data - whole.ctypes.data) // whole.itemsize
    raise AttributeError("that attribute is not an array of the model or the data")


class Named:
    """One element, with the attributes that MjData and MjModel give it.

    An attribute of the model is read-only until it is assigned to, which expands its field.
    """

    _batch: Batch
    _of_data: Any
    _of_model: Any
    _found: dict[str, tuple[bool, str, slice, tuple[int, ...]]]

    def __init__(self, batch: Batch, kind: str, key: int | str) -> None:
        of_data = getattr(batch._data, kind)(key) if hasattr(batch._data, kind) else None
        of_model = getattr(batch._model, kind)(key)
        vars(self).update(_batch=batch, _of_data=of_data, _of_model=of_model, _found={})
        vars(self).update(id=of_model.id, name=of_model.name)

    def __getattr__(self, attribute: str) -> NDArray[Any]:
        return self._rows(attribute, writing=False)

    def __setattr__(self, attribute: str, value: Any) -> None:
        self._rows(attribute, writing=True)[...] = value

    def __repr__(self) -> str:
        return f"<{self.name or self.id} in {self._batch.nsim} worlds>"

    def _rows(self, attribute: str, writing: bool) -> NDArray[Any]:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        batch = self._batch
        if attribute not in self._found:
            in_data = hasattr(self._of_data, attribute)
            view = np.asarray(getattr(self._of_data if in_data else self._of_model, attribute))
            if view.size == 0:
                return np.empty((batch.nsim, *view.shape), view.dtype)
            owner = batch._data if in_data else batch._model
            name, start = _locate(view, owner, batch._fields_of(owner))
            self._found[attribute] = in_data, name, slice(start, start + view.size), view.shape

        in_data, name, entries, shape = self._found[attribute]
        if in_data:
            rows = batch.bind(name)
        else:
            rows = batch.expand(name) if writing else batch._model_values(name)
        return rows.reshape(batch.nsim, -1)[:, entries].reshape(batch.nsim, *shape)
