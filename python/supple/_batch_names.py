"""The names in a batch: of its fields, and of elements, as in `batch.joint("knee").qpos`."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from supple import _supple as api

#: What `Batch.bind` and `Batch.expand` take.
DATA_FIELDS: frozenset[str] = frozenset(api._Batch.data_fields())
MODEL_FIELDS: frozenset[str] = frozenset(api._Batch.model_fields())

# Fields that lay out the tree or other arrays, which the engine trusts.
_LAYOUT = re.compile(r".*(adr|num|_(parent|root|weld|body|jnt|mocap|tree)id)|jnt_type")


def no_such_field(name: str, in_data: bool) -> str:
    """Why a batch has no such field, and what may have been meant."""
    if in_data and name in MODEL_FIELDS:
        return f"{name} is a field of MjModel; use expand({name!r})"
    if not in_data and name in DATA_FIELDS:
        return f"{name} is a field of MjData; use bind({name!r})"
    if (option := f"opt.{name}") in MODEL_FIELDS:
        return f"{name} is an option; use expand({option!r})"
    owner, known = ("MjData", DATA_FIELDS) if in_data else ("MjModel", MODEL_FIELDS)
    return f"{owner} has no field {name!r} of fixed size{_suggestion(name, known)}"


def check_field(name: str, in_data: bool) -> None:
    if name not in (DATA_FIELDS if in_data else MODEL_FIELDS):
        raise ValueError(no_such_field(name, in_data))


def is_mistaken(attribute: str) -> bool:
    """Whether setting it on a batch was surely meant to reach the worlds, as with `ctlr`."""
    if attribute.startswith("_") or attribute == "model":
        return False
    return attribute in MODEL_FIELDS or bool(_suggestion(attribute, DATA_FIELDS))


def write_rows(rows: NDArray[Any], value: Any, name: str) -> None:
    if not rows.flags.writeable:
        raise ValueError(f"{name} is read-only, since each call computes it")
    rows[...] = value


def _suggestion(name: str, known: Iterable[str]) -> str:
    near = difflib.get_close_matches(name, list(known), 1, cutoff=0.75)
    return f"; did you mean {near[0]!r}?" if near else ""


class Place(NamedTuple):
    """Where an element's attribute lies in one world's flattened field."""

    in_data: bool
    field: str | None  # None if the attribute is empty
    entries: slice
    like: NDArray[Any]


class Element:
    """The places of one element's attributes. A batch keeps these, so they do not refer to it."""

    def __init__(self, model: api.MjModel, data: api.MjData, kind: str, key: int | str) -> None:
        self._model, self._data = model, data
        self._of_data = getattr(data, kind)(key) if hasattr(data, kind) else None
        self._of_model = getattr(model, kind)(key)
        self._kind = kind
        self._places: dict[str, Place] = {}
        self.id: int = self._of_model.id
        self.name: str = self._of_model.name

    def place_of(self, attribute: str) -> Place:
        if attribute not in self._places:
            if hasattr(self._of_data, attribute):
                view = np.asarray(getattr(self._of_data, attribute))
                place = Place(True, *_locate(view, self._data, DATA_FIELDS), view)
            elif hasattr(self._of_model, attribute):
                view = np.asarray(getattr(self._of_model, attribute))
                place = Place(False, *_locate(view, self._model, MODEL_FIELDS), view)
            else:
                hint = _suggestion(attribute, dir(self._of_data) + dir(self._of_model))
                raise AttributeError(f"the {self._kind} has no attribute {attribute!r}{hint}")
            self._places[attribute] = place
        return self._places[attribute]


def _locate(view: NDArray[Any], owner: object, names: Iterable[str]) -> tuple[str | None, slice]:
    """The field of `owner` that `view` is a part of, and which of its entries."""
    if view.size == 0:
        return None, slice(0)
    for name in names:
        whole = getattr(owner, name, None)
        if isinstance(whole, np.ndarray) and np.may_share_memory(view, whole):
            start = (view.ctypes.data - whole.ctypes.data) // whole.itemsize
            return name, slice(start, start + view.size)
    raise AttributeError("that attribute is not a part of an array of the model or the data")


#: Gives a field with a row for each world, from its name, whether it is MjData's, and whether it
#: is to be written to.
FieldSource = Callable[[str, bool, bool], NDArray[Any]]


class Named:
    """One element, with the attributes that MjData and MjModel give it.

    An attribute of the model is read-only until it is assigned to, which expands its field.
    """

    _element: Element
    _nsim: int
    _source: FieldSource

    def __init__(self, element: Element, nsim: int, source: FieldSource) -> None:
        vars(self).update(_element=element, _nsim=nsim, _source=source)
        vars(self).update(id=element.id, name=element.name)

    def __getattr__(self, attribute: str) -> NDArray[Any]:
        return self._rows(attribute, writing=False)

    def __setattr__(self, attribute: str, value: Any) -> None:
        write_rows(self._rows(attribute, writing=True), value, attribute)

    def __repr__(self) -> str:
        return f"<{self.name or self.id} in {self._nsim} worlds>"

    def _rows(self, attribute: str, writing: bool) -> NDArray[Any]:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        in_data, field, entries, like = self._element.place_of(attribute)
        if field is None:
            return np.empty((self._nsim, *like.shape), like.dtype)
        if writing and not in_data and _LAYOUT.fullmatch(field):
            raise ValueError(f"{field} is structural, so all the worlds share it")
        rows = self._source(field, in_data, writing).reshape(self._nsim, -1)
        return rows[:, entries].reshape(self._nsim, *like.shape)
