"""Gradients of a loss of whole rollouts, by the first state, the controls and the model."""

from __future__ import annotations

import copy
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from supple import _supple as api
from supple import rollout
from supple._rollout_job import Array, prepare

# What mj_setConst derives, and a step reads.
_CONSTANTS = (
    "body_subtreemass", "body_invweight0", "dof_invweight0", "dof_M0", "tendon_invweight0",
    "tendon_length0", "actuator_acc0", "eq_data", "geom_fluid", "flexedge_invweight0",
)  # fmt: skip


@dataclass(frozen=True)
class Gradient:
    """Each array has a leading axis of worlds, even where the worlds shared that input."""

    initial_state: Array  # worlds x the size of mjSTATE_FULLPHYSICS
    control: Array  # worlds x steps x entries; of no width if there were no controls
    fields: dict[str, Array]  # worlds x the field's shape


def gradient(
    model: api.MjModel | Sequence[api.MjModel],
    data: api.MjData | Sequence[api.MjData],
    initial_state: ArrayLike,
    control: ArrayLike | None = None,
    *,
    by_state: ArrayLike | None = None,
    by_sensordata: ArrayLike | None = None,
    fields: Sequence[str] = (),
    set_const: bool = True,
    control_spec: int = int(api.mjtState.mjSTATE_CTRL),
    nstep: int | None = None,
) -> Gradient:
    """The gradient of a loss of what `rollout.rollout` gives for the same arguments.

    Args:
        by_state: The gradient of the loss by the states that the rollout gives, in their shape.
        by_sensordata: The same by its readings. Either may be None, for zeros.
        fields: Names such as "body_mass", "geom_friction" or "opt.gravity".
        set_const: Whether an edit of those is taken to be followed by mj_setConst.
    """
    if isinstance(fields, str):
        raise TypeError(f"fields must be a sequence of names, such as [{fields!r}]")
    job = prepare(
        model, initial_state, control, control_spec, nstep, None, by_state, by_sensordata, False,
        outputs_are_given=True,
    )  # fmt: skip
    first = job.models[0]
    constants = _constants_that_follow(first, fields) if set_const else []
    found = Gradient(
        np.zeros((job.nbatch, job.initial_state.shape[1])),
        np.zeros((job.nbatch, job.nstep, 0 if job.control is None else job.control.shape[2])),
        {
            name: np.zeros((job.nbatch, *np.shape(_get(first, name))))
            for name in {*fields, *constants}
        },
    )
    if job.nbatch > 0 and job.nstep > 0:
        batch = rollout.batch_at_start(job, rollout.listed_data(data))
        outputs = (job.state, job.sensordata, found.initial_state, found.control)
        arrays = [array if array.size else None for array in outputs]
        if batch.gradient(job.nstep, job.control, int(control_spec), *arrays, found.fields):
            world = int(np.argmax(batch.status()))
            raise api.FatalError(f"world {world}: {batch.error(world)}")
    totals = {name: found.fields[name] for name in fields}
    if constants:
        by_constants = np.hstack([found.fields[name].reshape(job.nbatch, -1) for name in constants])
        totals = _through_constants(job.models, totals, constants, by_constants)
    return Gradient(found.initial_state, found.control, totals)


class Simulation:
    """Rollouts as a function of arrays, with its gradient. `supple.torch` and `supple.jax` wrap it.

    Args:
        model: It is copied.
        fields: The names of the fields that each call gives values for.
        nthread: The number of threads.
        control_spec: The mjtState flags of the controls.
    """

    def __init__(
        self,
        model: api.MjModel,
        fields: Sequence[str] = (),
        *,
        nthread: int = 1,
        control_spec: int = int(api.mjtState.mjSTATE_CTRL),
    ) -> None:
        self.model = copy.copy(model)
        self.fields = tuple(fields)
        self._shapes = [np.shape(_get(model, name)) for name in fields]
        self._data = [api.MjData(self.model) for _ in range(max(nthread, 1))]
        self._control_spec = int(control_spec)

    def in_order(self, values: Mapping[str, Any] | None) -> list[Any]:
        """The values of the fields, from a mapping that must have just those."""
        if set(values or ()) != set(self.fields):
            raise ValueError(f"the fields must be {list(self.fields)}, not {list(values or ())}")
        return [values[name] for name in self.fields] if values else []

    def shapes(self, *inputs: tuple[int, ...]) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Of the states and the readings, from those of the arguments of `forward`."""
        initial_state, control, *values = inputs
        if len(control) not in (2, 3):
            raise ValueError(f"control must be steps x entries, or worlds x those, not {control}")
        worlds = [initial_state[:-1], control[:-2]]
        worlds += [v[: len(v) - len(own)] for v, own in zip(values, self._shapes, strict=True)]
        leading = (*np.broadcast_shapes((1,), *worlds), control[-2])
        return (*leading, initial_state[-1]), (*leading, self.model.nsensordata)

    def forward(self, initial_state: Array, control: Array, *values: Array) -> tuple[Array, Array]:
        """A field's value has its shape in the model, or a leading axis of worlds."""
        return rollout.rollout(
            self._models(values),
            self._data,
            initial_state,
            control,
            control_spec=self._control_spec,
        )

    def backward(
        self,
        by_state: Array,
        by_sensordata: Array,
        initial_state: Array,
        control: Array,
        *values: Array,
    ) -> list[Array]:
        """The gradients by the arguments of `forward`, in their shapes."""
        found = gradient(
            self._models(values), self._data, initial_state, control, by_state=by_state,
            by_sensordata=by_sensordata, fields=self.fields, control_spec=self._control_spec,
        )  # fmt: skip
        by_control = found.control.reshape(*found.control.shape[:2], np.shape(control)[-1])
        gradients = [found.initial_state, by_control, *found.fields.values()]
        inputs = (initial_state, control, *values)
        return [
            (each if each.size == np.size(given) else each.sum(axis=0)).reshape(np.shape(given))
            for each, given in zip(gradients, inputs, strict=True)
        ]

    def _models(self, values: Sequence[Array]) -> list[api.MjModel]:
        if not values:
            return [self.model]
        by_world = []
        for name, value, shape in zip(self.fields, values, self._shapes, strict=True):
            if np.shape(value) != shape and np.shape(value)[1:] != shape:
                raise ValueError(
                    f"{name} must have shape {shape}, or worlds x that, not {np.shape(value)}"
                )
            by_world.append(np.asarray(value)[np.newaxis] if np.shape(value) == shape else value)
        (count,) = np.broadcast_shapes(*[(len(value),) for value in by_world])
        models = [copy.copy(self.model) for _ in range(count)]
        for world, own in enumerate(models):
            for name, value in zip(self.fields, by_world, strict=True):
                _set(own, name, value[world % len(value)])
            api.mj_setConst(own, self._data[0])
        return models


def _get(model: api.MjModel, name: str) -> Any:
    if name not in api._Batch.model_fields():
        raise ValueError(f"MjModel has no field {name!r}")
    return operator.attrgetter(name)(model)


def _set(model: api.MjModel, name: str, value: ArrayLike) -> None:
    owner, _, member = name.rpartition(".")
    setattr(getattr(model, owner) if owner else model, member, value)


class _Constants:
    """What mj_setConst makes of an edit of a model, which is left as it is."""

    def __init__(self, model: api.MjModel) -> None:
        self._model = copy.copy(model)
        self._data = api.MjData(self._model)

    def after(self, field: str, value: Array, names: Sequence[str]) -> list[Array]:
        """The edit stays."""
        _set(self._model, field, value)
        api.mj_setConst(self._model, self._data)
        return [np.array(getattr(self._model, name)).ravel() for name in names]

    def slopes(self, field: str, names: Sequence[str]) -> Array:
        """Entries of the field x those of the constants, by centered differences."""
        own = np.array(_get(self._model, field), float)
        rows = []
        for index in np.ndindex(own.shape):
            change = np.zeros_like(own)
            change[index] = _nudge(field, own[index])
            ahead, back = (np.hstack(self.after(field, own + c, names)) for c in (change, -change))
            rows.append((ahead - back) / (2 * change[index]))
        return np.reshape(rows, (own.size, np.hstack(self.after(field, own, names)).size))


def _nudge(field: str, value: Any) -> Any:
    # A frame that moves by less is still taken to coincide with another.
    if field.endswith(("pos", "quat")):
        return np.full(np.shape(value), 1e-5)
    return np.where(value == 0, 1e-8, 1e-6 * np.abs(value))


def _constants_that_follow(model: api.MjModel, fields: Sequence[str]) -> list[str]:
    following: set[str] = set()
    for field in fields:
        own = np.array(_get(model, field), float)
        uneven = np.linspace(0.5, 1, own.size).reshape(own.shape)
        constants = _Constants(model)
        before, after = (
            constants.after(field, v, _CONSTANTS) for v in (own, own + uneven * _nudge(field, own))
        )
        following |= {
            name
            for name, a, b in zip(_CONSTANTS, before, after, strict=True)
            if name != field and (a != b).any()
        }
    return sorted(following)


def _through_constants(
    models: list[api.MjModel], partial: dict[str, Array], names: list[str], by_constants: Array
) -> dict[str, Array]:
    """Adds the chain rule through mj_setConst, once for each model that is another object."""
    totals = {field: array.copy() for field, array in partial.items()}
    worlds_of: dict[int, list[int]] = {}
    for world in range(len(by_constants)):
        worlds_of.setdefault(id(models[world % len(models)]), []).append(world)
    for worlds in worlds_of.values():
        constants = _Constants(models[worlds[0] % len(models)])
        for field, total in totals.items():
            chained = (by_constants[worlds] @ constants.slopes(field, names).T).reshape(
                total[worlds].shape
            )
            # One that is itself a constant is counted there.
            total[worlds] = chained if field in names else total[worlds] + chained
    return totals
