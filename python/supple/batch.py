"""Many worlds of one model, stepped together in SIMD lanes and on threads.

    batch = Batch(model, nsim=4096)
    for _ in range(1000):
        batch.ctrl = policy(batch.qpos, batch.qvel)
        batch.step(nstep=5)
        batch.reset(batch.qpos[:, 2] < 0.5)

A call's `ids` are a list of worlds, a mask with an entry for each, or None for all.
"""

from __future__ import annotations

import copy
import ctypes
import operator
from collections.abc import Sequence
from functools import partialmethod
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from supple import _pictures, _state_row
from supple import _supple as api
from supple._batch_contacts import Contacts
from supple._batch_names import DATA_FIELDS as DATA_FIELDS
from supple._batch_names import MODEL_FIELDS as MODEL_FIELDS
from supple._batch_names import Element, Named, check_field, is_mistaken, no_such_field, write_rows
from supple.rollout import Precision, is_single

STAGES = ("kinematics", "collision", "forces", "constraints", "sensors", "integration")
_HOOKS = ("passive", "control", "contactfilter", "sensor", "act_dyn", "act_gain", "act_bias")
_NO_STAGE, _ALL_STAGES = int(api.mjtStage.mjSTAGE_NONE), int(api.mjtStage.mjSTAGE_ACC)
_MOST_LISTED = 5  # worlds in the text of an error

Array = NDArray[Any]
Ids = ArrayLike | None
RecordItem = str | int


class SimulationError(RuntimeError):
    """The worlds in `ids` raised an error and kept their states. The others have finished the call.

    `message` is the first one's, and `ncall` is how many worlds the call had.
    """

    def __init__(self, ids: Array, message: str, ncall: int | None = None) -> None:
        super().__init__(ids, message, ncall)
        self.ids = ids

    def __str__(self) -> str:
        ids, message, ncall = self.args
        listed = ", ".join([*map(str, ids[:_MOST_LISTED]), "..."][: len(ids)])
        among = "the" if ncall is None else ncall
        return f"{len(ids)} of {among} worlds raised an error ({listed}); world {ids[0]}: {message}"


class Batch:
    """`nsim` worlds of a copy of `model`, all reset.

    The fields of MjData are attributes with a row for each world, as `bind` gives them. The
    attribute `model` is the model that was given, whose later edits do not reach the worlds.

    Args:
        nthread: Threads, the caller's included, or 0 or less for one on each CPU.
        persistent: Keep an MjData for each world, and use no lanes. A model that sleeps implies it.
        precision: "single" computes in floats, which is faster and less exact.
    """

    def __init__(
        self,
        model: api.MjModel,
        nsim: int,
        nthread: int = 0,
        persistent: bool = False,
        *,
        precision: Precision = "double",
    ) -> None:
        if nsim < 1:
            raise ValueError(f"nsim must be positive, got {nsim}")
        if model.opt.enableflags & api.mjtEnableBit.mjENBL_SLEEP:
            _check_hooks()  # a reset runs the forward pass, for trees that start asleep
        self.model = model
        self._model = copy.copy(model)
        self._data = api.MjData(self._model)  # for the shapes of its arrays
        self._core = api._Batch(self._model, nsim, nthread, persistent, is_single(precision), [])
        self._state: Array = self._core.state()
        self._bound: dict[str, Array] = {}
        self._expanded: set[str] = set()  # by the user, and not only by set_const
        self._elements: dict[tuple[str, int | str], Element] = {}
        self._models: api.MjModel | tuple[api.MjModel, ...] | None = None
        self._nkey: int = model.nkey  # that every world's model has

    @property
    def nsim(self) -> int:
        return len(self._state)

    @property
    def nstate(self) -> int:
        return int(self._state.shape[1])

    @property
    def nthread(self) -> int:
        return int(self._core.threads())

    @property
    def nlane(self) -> int:
        """How many worlds a thread steps at once."""
        return int(self._core.lanes())

    @property
    def persistent(self) -> bool:
        return bool(self._core.persistent())

    @property
    def per_world(self) -> dict[str, str]:
        """For each of STAGES that does not run wholly in lanes, what runs per world or why."""
        reasons = {stage: self._core.per_world(i) for i, stage in enumerate(STAGES)}
        return {stage: reason for stage, reason in reasons.items() if reason}

    @property
    def state(self) -> Array:
        """Each world's mjSTATE_INTEGRATION row. Writing to it sets the states."""
        return self._state

    @property
    def warning(self) -> Array:
        """nsim x mjNWARNING x (lastinfo, number)."""
        return np.reshape(self._core.warnings(), (self.nsim, -1, 2))

    @property
    def status(self) -> Array:
        """For each world, 1 if its last call raised an error."""
        return _read_only(self._core.status()[:, 0])

    @property
    def models(self) -> api.MjModel | tuple[api.MjModel, ...] | None:
        """What `set_models` was given."""
        return self._models

    def error(self, sim: int) -> str:
        """The error that a world raised in its last call, or ""."""
        return str(self._core.error(self._checked(sim)))

    def bind(self, name: str) -> Array:
        """A live array of a field of MjData, with a row for each world.

        A part of the state can be written to. Any other field is read-only, and holds what each
        world's last call computed; as with mj_step, that describes the state before the last step.
        """
        if name not in self._bound:
            check_field(name, in_data=True)
            like = np.asarray(getattr(self._data, name))
            if name in _state_row.FIELDS:
                start = _state_row.parts_of(self._model)[1 << _state_row.FIELDS.index(name)].start
                rows = self._state[:, start : start + like.size]
            else:
                rows = _read_only(self._core.output(name))
            self._bound[name] = rows.reshape(self.nsim, *like.shape)
        return self._bound[name]

    def contacts(self, ncontact: int) -> Contacts:
        """The first `ncontact` contacts of each world and their forces, as live, padded arrays.

        They are those of each world's last call. `ncon` also counts any that are cut off.
        """
        if operator.index(ncontact) < 1:
            raise ValueError(f"ncontact must be at least 1, got {ncontact}")
        return Contacts(self._core, operator.index(ncontact))

    def __getattr__(self, name: str) -> Array:
        if name not in DATA_FIELDS:
            raise AttributeError(no_such_field(name, in_data=True))
        return self.bind(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in DATA_FIELDS or name in ("state", "warning"):
            write_rows(getattr(self, name), value, name)
        elif type(self) is Batch and is_mistaken(name):
            raise AttributeError(no_such_field(name, in_data=True))
        else:
            super().__setattr__(name, value)

    def step(self, ids: Ids = None, nstep: int = 1, stage: int = _NO_STAGE) -> None:
        """Takes `nstep` steps, then computes the new state up to an mjtStage."""
        self._report(self._core.run(self._begin(ids), None, nstep, int(stage)), ids)

    def forward(self, ids: Ids = None, stage: int = _ALL_STAGES) -> None:
        """Computes up to an mjtStage."""
        self._report(self._core.run(self._begin(ids), None, 0, int(stage)), ids)

    def reset(self, ids: Ids = None, keyframe: ArrayLike = -1, stage: int = _ALL_STAGES) -> None:
        """Resets to a keyframe, one for each world or -1 for none, then computes up to `stage`."""
        listed = self._begin(ids)
        keys = np.broadcast_to(_indices(keyframe, "keyframe", -1, self._nkey), self._count(listed))
        self._report(self._core.run(listed, keys, 0, int(stage)), ids)

    def rollout(
        self,
        nstep: int,
        control: ArrayLike | None = None,
        control_spec: int = int(api.mjtState.mjSTATE_CTRL),
        record: Sequence[RecordItem] = ("qpos",),
        ids: Ids = None,
        out: dict[RecordItem, Array] | None = None,
    ) -> dict[RecordItem, Array]:
        """Takes steps under `control`, which broadcasts to worlds x nstep x the spec's size.

        Gives a worlds x nstep array for each item of `record`, which is a field of MjData or the
        mjtState flags of a state. `out` may hold arrays to fill. A world that raises a warning
        stops there, and repeats its last record.
        """
        listed = self._begin(ids)
        lead = (self._count(listed), nstep)
        if int(control_spec) & ~int(api.mjtState.mjSTATE_USER):
            raise ValueError("control_spec can only contain bits in mjSTATE_USER")
        if control is not None:
            control = _controls(control, (*lead, api.mj_stateSize(self._model, control_spec)))
        results = {item: self._record(item, lead, (out or {}).get(item)) for item in record}
        as_bytes = [
            (item if isinstance(item, str) else int(item), array.reshape(-1).view(np.uint8))
            for item, array in results.items()
            if array.size
        ]
        self._report(self._core.rollout(listed, nstep, control, int(control_spec), as_bytes), ids)
        return results

    def expand(self, name: str) -> Array:
        """Gives each world its own values of an array of MjModel, or of "opt.gravity" and its like.

        After writing to one that mj_setConst reads, such as the masses, call `set_const`.
        """
        check_field(name, in_data=False)
        rows = self._core.model_values(name, True)
        self._expanded.add(name)
        return self._shaped(name, rows)

    def expanded(self, name: str) -> Array | None:
        """Each world's values, read-only, or None if the field is still shared."""
        check_field(name, in_data=False)
        rows = self._core.model_values(name, False)
        return None if rows is None else _read_only(self._shaped(name, rows))

    def set_const(self, ids: Ids = None) -> None:
        """Runs mj_setConst for each world, and expands the fields that it changes."""
        self._report(self._core.set_constants(self._begin(ids)), ids)

    def set_models(self, models: api.MjModel | Sequence[api.MjModel] | None) -> None:
        """Runs the worlds on one model or one each, or on the batch's own again for None.

        Their MjData must have the same sizes as the batch's. Set them again after an edit.
        """
        kept = models if models is None or isinstance(models, api.MjModel) else tuple(models)
        each = [kept] * self.nsim if isinstance(kept, api.MjModel) else list(kept or ())
        if kept is not None and len(each) != self.nsim:
            raise ValueError(f"there are {len(each)} models for {self.nsim} worlds")
        if not all(isinstance(model, api.MjModel) for model in each):
            raise TypeError("each of the models must be an MjModel")
        self._core.set_models(each)
        self._models = kept
        self._nkey = min(model.nkey for model in each or [self._model])

    def get_model(self, sim: int, model: api.MjModel | None = None) -> api.MjModel:
        """A world's model, written into `model` or into a new copy."""
        sim = self._checked(sim)
        model = copy.copy(self._model_of(sim)) if model is None else model
        self._core.write_model(sim, model)
        return model

    def get_data(self, sim: int, data: api.MjData | None = None) -> api.MjData:
        """A world's state, and in a persistent batch all of its MjData."""
        data = api.MjData(self._model) if data is None else data
        self._core.write_data(self._checked(sim), data)
        return data

    def jac(self, body: ArrayLike, point: ArrayLike, ids: Ids = None) -> tuple[Array, Array]:
        """mj_jac in each world: two arrays of worlds x 3 x nv."""
        listed = self._begin(ids)
        count = self._count(listed)
        bodies = np.broadcast_to(_indices(body, "body", 0, self._model.nbody), count)
        jacp, jacr = np.zeros((2, count, 3, self._model.nv))
        points = np.broadcast_to(point, (count, 3))
        self._report(self._core.jacobians(listed, bodies, points, jacp, jacr), ids)
        return jacp, jacr

    def ray(
        self,
        pnt: ArrayLike,
        vec: ArrayLike,
        geomgroup: ArrayLike | None = None,
        flg_static: bool = True,
        bodyexclude: ArrayLike = -1,
        ids: Ids = None,
        normal: bool = False,
    ) -> tuple[Array, ...]:
        """mj_ray in each world, for `pnt` and `vec` that broadcast to worlds x rays x 3.

        Gives the distances and the geoms, which are -1 for a miss, and the normals if asked.
        """
        listed = self._begin(ids)
        shape = np.broadcast_shapes(np.shape(pnt), np.shape(vec), (self._count(listed), 1, 3))
        if len(shape) != 3:
            raise ValueError(f"pnt and vec must broadcast to worlds x rays x 3, not {shape}")
        if geomgroup is not None and np.shape(geomgroup) != (api.mjNGROUP,):
            raise ValueError(f"geomgroup must have {api.mjNGROUP} entries")
        bodies = _indices(bodyexclude, "bodyexclude", -1, self._model.nbody)
        rays = np.concatenate([np.broadcast_to(pnt, shape), np.broadcast_to(vec, shape)], axis=-1)
        excluded = np.broadcast_to(bodies, shape[:2])
        hits = np.zeros((*shape[:2], 5))
        self._report(self._core.rays(listed, rays, excluded, geomgroup, flg_static, hits), ids)
        found = hits[..., 0].copy(), hits[..., 1].astype(np.int32)
        return (*found, hits[..., 2:].copy()) if normal else found

    @overload
    def render(
        self,
        camera: int | str | api.MjvCamera,
        height: int,
        width: int,
        kind: str = ...,
        **options: Any,
    ) -> Array: ...

    @overload
    def render(
        self,
        camera: int | str | api.MjvCamera,
        height: int,
        width: int,
        kind: tuple[str, ...] | list[str],
        **options: Any,
    ) -> tuple[Array, ...]: ...

    def render(  # type: ignore[misc]
        self,
        camera: int | str | api.MjvCamera,
        height: int,
        width: int,
        kind: str | Sequence[str] = "rgb",
        *,
        ids: Ids = None,
        shadows: bool = False,
        reflections: bool = False,
        geomgroup: ArrayLike | None = None,
        scene_option: api.MjvOption | None = None,
        out: Array | Sequence[Array] | None = None,
    ) -> Array | tuple[Array, ...]:
        """Draws each world's present state, by casting rays. It needs no OpenGL.

        Args:
            camera: A name, an id, -1 for the free camera, or an MjvCamera.
            kind: "rgb", "depth" or "segmentation", each as Renderer gives it but with a first axis
                of worlds. Several kinds are drawn in one pass, and give a tuple.
            geomgroup: For each group of geoms, whether it is shown. It overrides `scene_option`.
            scene_option: What is shown. None is as MjvOption(), but with no sites.
            out: An array to fill, or one for each of several kinds.
        """
        _pictures.check_size(height, width)
        listed = self._listed(ids)
        single = isinstance(kind, str)
        kinds = [kind] if isinstance(kind, str) else list(kind)
        given: list[Any] = [out] * len(kinds) if single or out is None else list(out)
        if len(set(kinds)) != len(kinds) or len(given) != len(kinds):
            raise ValueError("each kind must be listed once, and have one array in out if any has")
        lead = (self._count(listed), height, width)
        pictures = {k: _pictures.room_for(k, lead, a) for k, a in zip(kinds, given, strict=True)}
        view = _pictures.camera_of(self._model, camera)
        shown = _shown(scene_option, geomgroup)
        failures = self._core.render(
            listed, view, height, width, shown, bool(shadows), bool(reflections), **pictures
        )
        self._report(failures, ids)
        return pictures[kinds[0]] if single else tuple(pictures.values())

    def _element(self, kind: str, key: int | str) -> Named:
        if (kind, key) not in self._elements:
            self._elements[kind, key] = Element(self._model, self._data, kind, key)
        return Named(self._elements[kind, key], self.nsim, self._field)

    actuator = partialmethod(_element, "actuator")
    body = partialmethod(_element, "body")
    camera = partialmethod(_element, "camera")
    equality = partialmethod(_element, "equality")
    geom = partialmethod(_element, "geom")
    joint = partialmethod(_element, "joint")
    keyframe = partialmethod(_element, "keyframe")
    light = partialmethod(_element, "light")
    material = partialmethod(_element, "material")
    numeric = partialmethod(_element, "numeric")
    pair = partialmethod(_element, "pair")
    sensor = partialmethod(_element, "sensor")
    site = partialmethod(_element, "site")
    tendon = partialmethod(_element, "tendon")

    def _field(self, name: str, in_data: bool, writing: bool) -> Array:
        if in_data:
            return self.bind(name)
        if writing and self._models is not None:
            raise ValueError(f"write {name} in your own models, then call set_models again")
        return self.expand(name) if writing or name in self._expanded else self._model_values(name)

    def _take_edits(self, model: api.MjModel) -> None:
        """From the model that the batch was made of. An edited entry goes to every world."""
        if self._core.take_edits(model):
            self._model = copy.copy(model)

    def _model_of(self, sim: int) -> api.MjModel:
        if isinstance(self._models, tuple):
            return self._models[sim]
        return self._model if self._models is None else self._models

    def _model_values(self, name: str) -> Array:
        """Of each world, read-only, without expanding the field."""
        if isinstance(self._models, tuple):
            return _read_only(np.array([getattr(model, name) for model in self._models]))
        if (rows := self.expanded(name)) is not None:
            return rows
        shared = getattr(self._model_of(0), name)
        return np.broadcast_to(shared, (self.nsim, *shared.shape))

    def _shaped(self, name: str, rows: Array) -> Array:
        return rows.reshape(self.nsim, *np.shape(operator.attrgetter(name)(self._model)))

    def _record(self, item: RecordItem, lead: tuple[int, int], given: Array | None) -> Array:
        if isinstance(item, str):
            check_field(item, in_data=True)
            value = getattr(self._data, item)
            like = np.asarray(value, np.int32 if type(value) is int else None)
        else:
            like = np.empty(api.mj_stateSize(self._model, item))
        shape = (*lead, *like.shape)
        if given is None:
            return np.zeros(shape, like.dtype)
        if (given.shape, given.dtype) != (shape, like.dtype) or not given.flags.carray:
            raise ValueError(f"out[{item!r}] must be a writable {like.dtype} array of {shape}")
        return given

    def _checked(self, sim: int) -> int:
        if not 0 <= sim < self.nsim:
            raise IndexError(f"there is no world {sim}: the count is {self.nsim}")
        return int(sim)

    def _count(self, listed: Array | None) -> int:
        return self.nsim if listed is None else len(listed)

    def _begin(self, ids: Ids) -> Array | None:
        """Checks that a call can run, and gives its worlds."""
        _check_hooks()
        return self._listed(ids)

    def _listed(self, ids: Ids) -> Array | None:
        if ids is None:
            return None
        if (given := np.asarray(ids)).dtype == bool:
            if given.shape != (self.nsim,):
                raise ValueError(f"a mask must have shape ({self.nsim},), got {given.shape}")
            return np.flatnonzero(given).astype(np.int32)
        if given.ndim > 1:
            raise ValueError(f"ids must have one dimension, got the shape {given.shape}")
        listed = _indices(given, "ids", 0, self.nsim).reshape(-1)
        if (np.diff(np.sort(listed)) == 0).any():
            raise ValueError("a world is listed twice in ids")
        return listed

    def _report(self, failures: int, ids: Ids) -> None:
        if failures:
            failed, listed = np.flatnonzero(self.status), self._listed(ids)
            failed = failed if listed is None else np.intersect1d(failed, listed)
            raise SimulationError(failed, self.error(failed[0]), self._count(listed))


def _check_hooks() -> None:
    for name in _HOOKS:
        hook = getattr(api, f"get_mjcb_{name}")()
        if hook is not None and not isinstance(hook, ctypes._CFuncPtr):  # type: ignore[attr-defined]
            raise ValueError(f"mjcb_{name} is a Python function, which a batch cannot call")


def _shown(option: api.MjvOption | None, geomgroup: ArrayLike | None) -> api.MjvOption | None:
    if geomgroup is None:
        return option
    if np.shape(geomgroup) != (api.mjNGROUP,):
        raise ValueError(f"geomgroup must have {api.mjNGROUP} entries")
    shown = api.MjvOption() if option is None else copy.copy(option)
    if option is None:
        shown.sitegroup[:] = 0
    shown.geomgroup[:] = np.asarray(geomgroup, bool)
    return shown


def _indices(values: ArrayLike, name: str, least: int, end: int) -> Array:
    array = np.asarray(values)
    if array.size and array.dtype.kind not in "iu":
        raise ValueError(f"{name} must hold integers, got {array.dtype}")
    for extreme in (array.min(), array.max()) if array.size else ():
        if not least <= int(extreme) < end:
            raise ValueError(f"{name} must be at least {least} and below {end}, got {extreme}")
    return array.astype(np.int32)


def _controls(control: ArrayLike, shape: tuple[int, int, int]) -> Array:
    """Where the worlds or the steps share their controls, that axis keeps the length 1."""
    given = np.asarray(control, np.float64)
    given = given[(np.newaxis,) * (3 - given.ndim) + (...,)]
    if given.ndim > 3 or any(n not in (1, m) for n, m in zip(given.shape, shape, strict=True)):
        raise ValueError(f"control must have shape {shape}, got {np.shape(control)}")
    return np.broadcast_to(given, (*given.shape[:2], shape[2]))


def _read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array
