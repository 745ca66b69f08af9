"""The elements of an MjSpec. Their attributes are the members of the structs in <supple/spec.h>."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Protocol

import numpy as np

from supple._members import LengthError, Struct, returning
from supple._supple import (
    _editing,
    mjtGeom,
    mjtMeshBuiltin,
    mjtObj,
    mjtOrientation,
    mjtTextureRole,
    mjtWrap,
)

__all__ = [
    "MjsActuator", "MjsBody", "MjsCamera", "MjsCompiler", "MjsDefault", "MjsElement", "MjsEquality",
    "MjsExclude", "MjsFlex", "MjsFrame", "MjsGeom", "MjsHField", "MjsJoint", "MjsKey", "MjsLight",
    "MjsMaterial", "MjsMesh", "MjsNumeric", "MjsOrientation", "MjsPair", "MjsPlugin", "MjsSensor",
    "MjsSite", "MjsSkin", "MjsSpringBone", "MjsTendon", "MjsText", "MjsTexture", "MjsTuple",
    "MjsWrap",
]  # fmt: skip

IN_BODIES = ("body", "frame", "joint", "geom", "site", "camera", "light")
FORMS = ("axisangle", "xyaxes", "zaxis", "euler")

ORIENTATIONS = frozenset(prefix + form for prefix in ("", "i") for form in ("quat", *FORMS))
# Keywords of the add_ methods that have rules which assignment has not.
SPECIAL = frozenset(("size", "textures", "gridlayout"))

#: Gives the Python object of one of the library's elements in a spec, or None.
wrap = _editing.wrap


class Owner(Protocol):
    """What an element needs of the MjSpec that it is in."""

    _keeper: Any

    def _attach(self, place: Any, part: Any, prefix: str | None, suffix: str | None) -> Any: ...
    def _authored_options(self) -> int: ...
    def _find(self, word: str, name: str) -> Any: ...
    def _supply_files(self, vfs: Any = None) -> None: ...


@functools.cache
def type_of(word: str) -> int:
    return int(mjtObj[f"mjOBJ_{word.upper()}"])


def plural(word: str) -> str:
    return (
        word[:-1] + "ies"
        if word[-1] == "y" and word != "key"
        else word + "e" * (word[-1] in "xh") + "s"
    )


def class_of(word: str) -> str:
    return MjsElement._kinds[type_of(word)].__name__


def add(container: Any, word: str, default: MjsDefault | None, values: dict[str, Any]) -> Any:
    """Adds an element to a spec, a body or a frame. If a value is refused, nothing is added."""
    if default is not None and not isinstance(default, MjsDefault):
        raise TypeError(f"default must be an MjsDefault, not {default!r}")
    added = _editing.add(container._element, type_of(word), default and default._element)
    return _filled(wrap(added, container._spec), values)


def _filled(element: MjsElement, values: dict[str, Any]) -> Any:
    try:
        if not ORIENTATIONS.isdisjoint(values):
            values = _oriented(element, values)
        attributes = _attributes_of(element._word)
        for name, value in values.items():
            if value is None:
                continue
            if name not in attributes:
                raise TypeError(f"{type(element).__name__} has no attribute {name!r}")
            setattr(element, name, _of_keyword(element, name, value) if name in SPECIAL else value)
    except (TypeError, ValueError):
        element._spec._keeper.remove(element._element)
        raise
    return element


@functools.cache
def _attributes_of(word: str) -> frozenset[str]:
    kind = MjsElement._kinds[type_of(word)]
    return frozenset(name for name in dir(kind) if isinstance(getattr(kind, name, None), property))


def _oriented(element: MjsElement, values: dict[str, Any]) -> dict[str, Any]:
    """Sets the orientations that are not quaternions, and gives the other values."""
    given = {name: value for name, value in values.items() if value is not None}
    for prefix in ("", "i"):
        forms = [form for form in ("quat", *FORMS) if prefix + form in given]
        if len(forms) > 1:
            raise ValueError(f"only one of {', '.join(prefix + f for f in forms)} can be given")
        if forms and (alternative := getattr(element, prefix + "alt", None)):
            alternative.type = mjtOrientation[f"mjORIENTATION_{forms[0].upper()}"]
            if forms[0] in FORMS:
                setattr(alternative, forms[0], given.pop(prefix + forms[0]))
    return given


def _of_keyword(element: MjsElement, name: str, value: Any) -> Any:
    if name == "size" and isinstance(size := element.size, np.ndarray):
        size.fill(0)
    elif name == "textures" and isinstance(value, list | tuple):
        value = [*value, *[""] * (mjtTextureRole.mjNTEXROLE - len(value))]
    elif name == "gridlayout":
        if len(value) != len(element.gridlayout):
            raise LengthError(f"gridlayout takes {len(element.gridlayout)} letters, not {value!r}")
        if any(len(letter) != 1 for letter in value):
            raise ValueError(f"gridlayout takes one letter for each cell, not {value!r}")
    return value


def _converts(kind: type[Struct], name: str) -> Callable[[Callable[[Any], Any]], None]:
    """Passes what is assigned to an attribute through the decorated function."""
    plain = vars(kind)[name]
    return lambda convert: setattr(
        kind, name, plain.setter(lambda self, value: plain.fset(self, convert(value)))
    )


def _texts(**values: Any) -> list[tuple[str, str]]:
    """Attributes as MJCF would give them. None is not given."""
    return [
        (name, value if isinstance(value, str) else " ".join(map(repr, np.ravel(value).tolist())))
        for name, value in values.items()
        if value is not None
    ]


class MjsCompiler(Struct, struct="mjsCompiler"):
    """Options of the compiler."""

    __slots__ = ()

    @property
    def authored(self) -> int:
        """A bit for each attribute of <compiler> that was written in MJCF."""
        spec: Owner = self._keeper._spec
        return spec._authored_options()


class MjsOrientation(Struct, struct="mjsOrientation"):
    """An orientation given otherwise than by a quaternion."""

    __slots__ = ()

    def __init__(self) -> None:
        last = max((m for m in _editing.MEMBERS if m[0] == "mjsOrientation"), key=lambda m: m[3])
        self._keeper = ctypes.create_string_buffer(last[3] + last[4] * 8)
        self._start = ctypes.addressof(self._keeper)
        self._own = None


class MjsElement(Struct):
    """What all elements have."""

    __slots__ = ("_was_moved",)
    _kinds: ClassVar[dict[int, type[MjsElement]]] = {}
    _word: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if cls.__name__.startswith("Mjs"):
            super().__init_subclass__(struct="m" + cls.__name__[1:])
            cls._word = cls.__name__[3:].lower()
            MjsElement._kinds[type_of(cls._word)] = cls
            _editing.set_class_of_kind(type_of(cls._word), cls)

    def __init__(self) -> None:
        raise TypeError("an element is made by one of the add_ methods")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>" if self._own else "<defaults>"

    _element: Any = property(_editing.element_of)
    name = property(
        _editing.name_of, _editing.rename, doc="It can still be read after it has been deleted."
    )
    id = property(_editing.id_of, doc="Its id in the last compiled model, or -1.")

    @property
    def _spec(self) -> Owner:
        spec: Owner = self._keeper if self._own else self._keeper._spec
        return spec

    @property
    def compiler(self) -> Any:
        """The options of the spec that it was made in."""
        return MjsCompiler._at(self._element.origin, self)

    classname = property(
        _editing.class_of,
        lambda self, default: _editing.set_class(self._element, default.name),
        doc="Its default class. Setting that changes none of its values.",
    )
    default = classname


class MjsDefault(MjsElement):
    """The values that new elements start from."""

    __slots__ = ()

    name = property(_editing.name_of, doc="")


class _InBody(MjsElement):
    __slots__ = ()

    parent = property(_editing.parent_of, doc="The body that it is in.")
    frame = property(_editing.frame_of, doc="The frame that it is in, or None.")

    def set_frame(self, frame: MjsFrame | None) -> None:
        if not isinstance(frame, MjsFrame | None):
            raise TypeError(f"{frame!r} is not a frame")
        _editing.set_frame(self._element, frame and frame._element)


class _Place(_InBody):
    __slots__ = ()

    def attach_body(
        self, body: MjsBody, prefix: str | None = None, suffix: str | None = None
    ) -> Any:
        """Brings a body here, with all that is in it or refers to it, and gives it."""
        return self._spec._attach(self, body, prefix, suffix)


class MjsFrame(_Place):
    """A pose and a scale for the elements inside it. It has a body's add_ methods."""

    __slots__ = ()


@_converts(MjsFrame, "scale")
def _along_each_axis(scale: Any) -> Any:
    return np.repeat(scale, 3) if np.size(scale) == 1 else scale


class MjsSite(_Place):
    __slots__ = ()


class MjsBody(_InBody):
    """It has add_geom, geoms, first_geom and next_geom, and the same for the other kinds in it."""

    __slots__ = ()

    def add_freejoint(self, **values: Any) -> Any:
        if others := values.keys() - {"name", "align", "group"}:
            raise TypeError(f"a free joint takes name, align and group, but not {min(others)}")
        return _filled(wrap(_editing.add_free_joint(self._element), self._spec), values)

    def find_all(self, kind: Any) -> list[Any]:
        """All elements of a kind, such as "geom" or mjOBJ_GEOM, at any depth below it."""
        word = kind if isinstance(kind, str) else mjtObj(kind).name[6:].lower()
        if word not in IN_BODIES:
            raise ValueError(f"a body holds only these kinds: {', '.join(IN_BODIES)}")
        found: list[Any] = _editing.list(self._element, type_of(word), True, self._keeper)
        return found

    def find_child(self, name: str) -> Any:
        """The body of this name at any depth below it, or None."""
        return _editing.find(self._element, type_of("body"), name, self._keeper)

    def attach_frame(
        self, frame: MjsFrame, prefix: str | None = None, suffix: str | None = None
    ) -> Any:
        """Brings a frame here, with all that is in it or refers to it, and gives it."""
        return self._spec._attach(self, frame, prefix, suffix)

    def to_frame(self) -> Any:
        """Replaces it by a frame with the same contents."""
        return wrap(_editing.to_frame(self._element), self._spec)

    def make_flex(
        self,
        name: str,
        type: str | None = None,
        dim: int = 3,
        default: MjsDefault | None = None,
        **values: Any,
    ) -> Any:
        """Does what <flexcomp> does. `equality` and `elastic2d` are places among their keywords."""
        keywords = {
            "equality": "false true vert strain",
            "elastic2d": "none bend stretch both",
            "rigid": "false true",
            "flatskin": "false true",
        }
        for key in keywords.keys() & values.keys():
            values[key] = None if values[key] is None else keywords[key].split()[values[key]]
        self._spec._supply_files(values.pop("vfs", None))
        texts = _texts(name=name, type=type, dim=dim, **values)
        flex = _editing.add_flexcomp(self._element, texts, default and default._element)
        return wrap(flex, self._spec)


def _give_methods(word: str) -> None:
    def add_one(self: Any, default: MjsDefault | None = None, **values: Any) -> Any:
        if word == "frame" and isinstance(default, MjsFrame):
            return add(default, word, None, values)
        return add(self, word, default, values)

    def following(self: MjsBody, child: MjsElement) -> Any:
        siblings = [*children(self), None]
        return siblings[siblings.index(child) + 1]

    kind = class_of(word)
    children = _editing.children(f"list[{kind}]", type_of(word))
    add_one.__doc__ = f"Adds a {word}, and gives it. Each keyword sets the attribute of its name."
    setattr(MjsFrame, f"add_{word}", returning(kind, add_one))
    setattr(MjsBody, f"add_{word}", add_one)
    setattr(MjsBody, plural(word), property(children, doc=""))
    setattr(MjsBody, f"first_{word}", lambda self: next(iter(children(self)), None))
    setattr(MjsBody, f"next_{word}", following)


class MjsPlugin(MjsElement):
    """An instance of a plugin, or an element's link to one."""

    __slots__ = ()

    @property
    def _element(self) -> Any:
        if self._own:
            return super()._element
        return _editing.instance_of(self._keeper._element, self._address)

    @property
    def name(self) -> str:
        return str(_editing.name_of(self) if self._own else _editing.get_mjString(self._name))

    @name.setter
    def name(self, name: str) -> None:
        if self._own:
            _editing.rename(self, name)
        else:
            _editing.set_mjString(self._name, name)

    @property
    def _name(self) -> int:
        (offset,) = (m[3] for m in _editing.MEMBERS if m[:2] == ("mjsPlugin", "name"))
        return ctypes.c_size_t.from_address(self._address + offset).value

    @property
    def config(self) -> dict[str, str]:
        """A copy of its settings. Assign to change them."""
        return dict(_editing.config(self._element))

    @config.setter
    def config(self, config: dict[str, str]) -> None:
        _editing.set_config(self._element, config)

    def _assign(self, other: Any) -> None:
        if other._spec is not self._spec:
            raise ValueError("the plugin is in another spec")
        super()._assign(other)
        self.active = other.active or other._own is not None
        _editing.link(self._address, other._element if self.active else None)


class MjsWrap:
    """One object on a tendon's path."""

    __slots__ = ("_index", "_tendon")
    info = ""

    def __init__(self, tendon: MjsTendon, index: int) -> None:
        self._tendon, self._index = tendon, index

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, MjsWrap):
            return NotImplemented
        return (self._tendon, self._index) == (other._tendon, other._index)

    def __hash__(self) -> int:
        return hash((self._tendon, self._index))

    def _step(self) -> tuple[mjtWrap, str, str, float]:
        kind, target, side, number = _editing.path(self._tendon._element)[self._index]
        return mjtWrap(kind), target, side, number

    def _number_of(self, owner: mjtWrap) -> float | None:
        kind, _, _, number = self._step()
        return number if kind == owner else None

    @property
    def type(self) -> mjtWrap:
        kind = self._step()[0]
        if not np.isnan(self.turns):
            return mjtWrap.mjWRAP_SPOOL
        geom = self.target if kind == mjtWrap.mjWRAP_SPHERE else None
        return mjtWrap.mjWRAP_CYLINDER if geom and geom.type == mjtGeom.mjGEOM_CYLINDER else kind

    @property
    def target(self) -> Any:
        kind, name, _, _ = self._step()
        word = {"pulley": "", "joint": "joint", "site": "site"}.get(kind.name[7:].lower(), "geom")
        return self._tendon._spec._find(word, name) if word else None

    @property
    def sidesite(self) -> Any:
        return self._tendon._spec._find("site", self._step()[2])

    @property
    def coef(self) -> float | None:
        return self._number_of(mjtWrap.mjWRAP_JOINT)

    @property
    def divisor(self) -> float | None:
        return self._number_of(mjtWrap.mjWRAP_PULLEY)

    @property
    def turns(self) -> float:
        return float(_editing.wrap_numbers(self._tendon._element, self._index)[0])

    @turns.setter
    def turns(self, value: float) -> None:
        _editing.set_wrap_numbers(self._tendon._element, self._index, value, self.capstan)

    @property
    def capstan(self) -> float:
        return float(_editing.wrap_numbers(self._tendon._element, self._index)[1])

    @capstan.setter
    def capstan(self, value: float) -> None:
        _editing.set_wrap_numbers(self._tendon._element, self._index, self.turns, value)


class MjsTendon(MjsElement):
    __slots__ = ()

    @property
    def path(self) -> list[MjsWrap]:
        return [MjsWrap(self, i) for i in range(len(_editing.path(self._element)))]

    def _extend(self, kind: Any, target: str = "", side: str = "", number: float = 0) -> MjsWrap:
        return MjsWrap(self, _editing.extend_path(self._element, int(kind), target, side, number))

    def wrap_site(self, name: str) -> MjsWrap:
        return self._extend(mjtWrap.mjWRAP_SITE, name)

    def wrap_geom(self, name: str, sidesite: str = "") -> MjsWrap:
        return self._extend(mjtWrap.mjWRAP_SPHERE, name, sidesite)

    def wrap_joint(self, name: str, coef: float) -> MjsWrap:
        return self._extend(mjtWrap.mjWRAP_JOINT, name, number=coef)

    def wrap_pulley(self, divisor: float) -> MjsWrap:
        return self._extend(mjtWrap.mjWRAP_PULLEY, number=divisor)


def _shortcut(tag: str, parameters: str = "") -> Callable[..., None]:
    """A parameter with a ? is not given if it is -1."""
    names = [name.rstrip("?") for name in parameters.split()]

    def apply(self: MjsActuator, *ordered: Any, **named: Any) -> None:
        if len(ordered) > len(names) or not named.keys() <= set(names[len(ordered) :]):
            raise TypeError(f"set_to_{tag} takes ({', '.join(names)})")
        values = dict(zip(names, ordered, strict=False)) | named
        given = {
            name: np.asarray(value, float)
            for name, value in values.items()
            if f"{name}?" not in parameters.split() or np.any(np.asarray(value) != -1)
        }
        inputs = int(given.pop("ctrlspec", 0))
        # An integrator has no time constant, but MuJoCo keeps the number.
        unused = given.pop("timeconst", None) if tag == "intvelocity" else None
        if "bias" in given:
            given["bias"] = np.append(given["bias"], [0, 0])
        _editing.apply_shortcut(self._address, tag, _texts(**given))
        if unused is not None:
            self.dynprm[0] = unused
        if "ctrlspec" in names:
            self.ctrlspec = inputs

    apply.__doc__ = f"Does what <{tag}> does, with the attributes ({', '.join(names)})."
    return apply


class MjsActuator(MjsElement):
    __slots__ = ()
    set_to_motor = _shortcut("motor")
    set_to_position = _shortcut("position", "kp kv? dampratio? timeconst? inheritrange")
    set_to_intvelocity = _shortcut("intvelocity", "kp kv? dampratio? timeconst? inheritrange")
    set_to_velocity = _shortcut("velocity", "kv")
    set_to_orientation = _shortcut("orientation", "kp kv? dampratio? ctrlspec")
    set_to_pid = _shortcut("pid", "kp kv? dampratio? ki? imax? slewmax? inheritrange ctrlspec")
    set_to_damper = _shortcut("damper", "kv")
    set_to_cylinder = _shortcut("cylinder", "timeconst bias area diameter?")
    set_to_adhesion = _shortcut("adhesion", "gain")
    set_to_muscle = _shortcut(
        "muscle", "timeconst? tausmooth range? force? scale? lmin? lmax? vmax? fpmax? fvmax?"
    )
    set_to_dcmotor = _shortcut(
        "dcmotor",
        "motorconst resistance nominal saturation inductance cogging controller thermal lugre "
        "ctrlspec",
    )


class MjsMesh(MjsElement):
    __slots__ = ()

    def _make(self, shape: str, *params: float) -> None:
        _editing.make_mesh(self._element, int(mjtMeshBuiltin[f"mjMESH_BUILTIN_{shape}"]), params)

    def make_sphere(self, subdivision: int) -> None:
        self._make("SPHERE", subdivision)

    def make_hemisphere(self, resolution: int) -> None:
        self._make("HEMISPHERE", resolution)

    def make_cone(self, nedge: int, radius: float) -> None:
        self._make("CONE", nedge, radius)

    def make_supersphere(self, resolution: int, e: float, n: float) -> None:
        self._make("SUPERSPHERE", resolution, e, n)

    def make_supertorus(self, resolution: int, radius: float, s: float, t: float) -> None:
        self._make("SUPERTORUS", resolution, radius, s, t)

    def make_wedge(self, resolution: Sequence[int], fov: Sequence[float], gamma: float = 0) -> None:
        self._make("WEDGE", *resolution, *fov, gamma)

    def make_plate(self, resolution: Sequence[int]) -> None:
        self._make("PLATE", *resolution)

    def make_grid(self, count: Sequence[int], spacing: Sequence[float], dim: int = 3) -> None:
        self._make("GRID", *count, *spacing, dim)

    def make_box(self, count: Sequence[int], spacing: Sequence[float], dim: int = 3) -> None:
        self._make("BOX", *count, *spacing, dim)

    def make_cylinder(self, count: Sequence[int], spacing: Sequence[float], dim: int = 3) -> None:
        self._make("CYLINDER", *count, *spacing, dim)

    def make_ellipsoid(self, count: Sequence[int], spacing: Sequence[float], dim: int = 3) -> None:
        self._make("ELLIPSOID", *count, *spacing, dim)

    def make_square(self, count: Sequence[int], spacing: Sequence[float]) -> None:
        self._make("SQUARE", *count, *spacing)

    def make_disc(self, count: Sequence[int], spacing: Sequence[float]) -> None:
        self._make("DISC", *count, *spacing)


class MjsMaterial(MjsElement):
    __slots__ = ()


@_converts(MjsMaterial, "textures")
def _one_for_each_role(textures: Any) -> Any:
    if len(textures) != mjtTextureRole.mjNTEXROLE:
        roles = int(mjtTextureRole.mjNTEXROLE)
        raise LengthError(f"textures takes {roles} names, one for each role, not {textures!r}")
    return textures


class MjsFlex(MjsElement):
    __slots__ = ()


@_converts(MjsFlex, "material")
def _as_list(material: Any) -> Any:
    if isinstance(material, str):
        return [material] if material else []
    return material


class MjsSensor(MjsElement):
    __slots__ = ()

    def get_data_size(self) -> int:
        """How many numbers it gives, or -1 if only compiling can tell."""
        return int(_editing.sensor_size(self._element))


def _plain(name: str, base: type[MjsElement] = MjsElement) -> Any:
    return type(name, (base,), {"__slots__": (), "__module__": __name__})


MjsJoint = _plain("MjsJoint", _InBody)
MjsGeom = _plain("MjsGeom", _InBody)
MjsCamera = _plain("MjsCamera", _InBody)
MjsLight = _plain("MjsLight", _InBody)
MjsHField = _plain("MjsHField")
MjsTexture = _plain("MjsTexture")
MjsSkin = _plain("MjsSkin")
MjsSpringBone = _plain("MjsSpringBone")
MjsPair = _plain("MjsPair")
MjsExclude = _plain("MjsExclude")
MjsEquality = _plain("MjsEquality")
MjsNumeric = _plain("MjsNumeric")
MjsText = _plain("MjsText")
MjsTuple = _plain("MjsTuple")
MjsKey = _plain("MjsKey")

for _word in IN_BODIES:
    _give_methods(_word)
