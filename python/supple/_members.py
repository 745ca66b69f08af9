"""Python attributes for the members of the spec's C structs, from the table of their offsets.

The library reads them and sets the usual values. Each `put` here converts or refuses the others.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from supple import _supple
from supple._supple import _editing

NUMBERS: dict[str, Any] = {
    "double": ctypes.c_double,
    "mjtNum": ctypes.c_double,
    "float": ctypes.c_float,
    "int": ctypes.c_int,
    "mjtSize": ctypes.c_int64,
    "mjtBool": ctypes.c_bool,
    "mjtByte": ctypes.c_uint8,
}
VECTORS: dict[str, Any] = {
    "mjDoubleVec": np.float64,
    "mjFloatVec": np.float32,
    "mjIntVec": np.int32,
}
# Arrays whose last numbers may be left out.
PARTIAL = ("size", "stiffness", "damping", "gear", "prm", "data", "friction", "solref", "solimp")

ARRAY = "numpy.ndarray[Any, Any]"

Get = Callable[[Any], Any]
Set = Callable[[Any, Any], None]


class LengthError(TypeError, ValueError):
    """The wrong count of values. Programs expect a TypeError or a ValueError, by the occasion."""


def returning(hint: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Tells the type stubs what a function that was made at run time gives."""
    function.__annotations__ = function.__annotations__ | {"return": hint}
    return function


class Struct:
    """A C struct at an address, in memory that `_keeper` keeps alive."""

    __slots__ = ("__weakref__", "_keeper", "_own", "_start")
    _classes: ClassVar[dict[str, type[Struct]]] = {}
    _members: ClassVar[list[str]]
    _start: int
    _keeper: Any
    _own: Any  # the library's element, if the struct is one, or else None
    _address: Any = property(_editing.start_of)  # which fails if that has been deleted

    def __init_subclass__(cls, struct: str = "") -> None:
        if not struct:
            return
        Struct._classes[struct] = cls
        members = [member[1:] for member in _editing.MEMBERS if member[0] == struct]
        cls._members = [member[0] for member in members]
        for name, *layout in members:
            if not hasattr(cls, name):
                get, put = _accessors(name, *layout)
                setattr(cls, name, property(get, put, doc=""))

    @classmethod
    def _at(cls, address: int, keeper: Any) -> Any:
        struct = object.__new__(cls)
        struct._start, struct._keeper, struct._own = address, keeper, None
        return struct

    def _assign(self, other: Any) -> None:
        for name in self._members:
            setattr(self, name, getattr(other, name))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...


class Vector(np.ndarray[Any, Any]):
    """A copy of a C++ vector that writes its changes back. A view would dangle when that grows."""

    __slots__ = ("_source",)
    _source: tuple[Set, Struct]

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, value)
        root = self.base if isinstance(self.base, Vector) else self
        if hasattr(root, "_source"):
            put, owner = root._source
            put(owner, root)


_editing.set_classes(Struct, Vector)


class Items(list[Any]):
    """The same for a list of strings, of letters or of lists."""

    def __init__(self, items: Any, store: Callable[[Any], None]) -> None:
        super().__init__(items)
        self._store = store

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, int) and key < 0:
            raise IndexError(f"{key} is not an index of this list: count from its start")
        super().__setitem__(key, value)
        self._store(self)

    def append(self, item: Any) -> None:
        self[len(self) :] = [item]


def _scalar(name: str, kind: str, offset: int) -> Any:
    enum = None if kind in NUMBERS else getattr(_supple, kind)
    ctype = NUMBERS.get(kind, ctypes.c_int)

    def put(self: Struct, value: Any) -> None:
        stored = ctype.from_address(self._address + offset)
        try:
            if isinstance(value, str):
                raise TypeError
            number = value if ctype in (ctypes.c_double, ctypes.c_float) else int(value)
            stored.value = int(enum(number)) if enum else number
        except (TypeError, ValueError):
            raise TypeError(f"{name} cannot be {value!r}") from None

    if enum:
        return _editing.enum(kind, offset, put, {int(member): member for member in enum})
    native = getattr(_editing, f"number_{kind.replace('mjtNum', 'double')}")
    return native(type(ctype().value).__name__, offset, put)


def _array(name: str, kind: str, offset: int, length: int) -> tuple[Get, Set]:
    partial = name.endswith(PARTIAL) or name.startswith(PARTIAL)

    def put(self: Struct, value: Any) -> None:
        numbers = np.ravel(value)
        fits = len(numbers) == length or (partial and 0 < len(numbers) < length)
        numeric = numbers.dtype.kind in "biuf"
        if not (numeric and fits):
            error = LengthError if numeric else TypeError
            raise error(f"{name} takes {'up to ' * partial}{length} numbers, not {value!r}")
        get(self)[: len(numbers)] = numbers

    native = getattr(_editing, f"array_{kind.replace('mjtNum', 'double')}")
    get, quick_put = native(ARRAY, offset, put, length, 1 if partial else length)
    return get, quick_put


def _letters(name: str, offset: int, length: int) -> tuple[Get, Set]:
    def get(self: Struct) -> Any:
        text = ctypes.string_at(self._address + offset, length).decode()
        return Items(text, lambda letters: put(self, letters))

    def put(self: Struct, value: Any) -> None:
        text = "".join(value).encode("ascii")
        if len(text) > length:
            raise LengthError(f"{name} takes at most {length} letters, not {value!r}")
        ctypes.memmove(self._address + offset, text.ljust(length, b"\0"), length)

    return returning("list[Any]", get), put


def _pointee(self: Struct, offset: int) -> int:
    return ctypes.c_size_t.from_address(self._address + offset).value


def _container(name: str, kind: str, offset: int) -> Any:
    read, write = getattr(_editing, f"get_{kind}"), getattr(_editing, f"set_{kind}")

    def get(self: Struct) -> Any:
        value = read(_pointee(self, offset))
        return Items(value, lambda items: put(self, items)) if isinstance(value, list) else value

    def put(self: Struct, value: Any) -> None:
        address = _pointee(self, offset)
        try:
            if isinstance(value, str) and kind != "mjString":
                raise TypeError
            if kind in VECTORS:
                converted: Any = np.asarray(value, VECTORS[kind]).tobytes()
            elif kind.endswith("VecVec"):
                converted = [np.ravel(row).tolist() for row in value]
            else:
                converted = bytes(value) if kind == "mjByteVec" else value
            write(address, converted)
        except (TypeError, ValueError):
            raise TypeError(f"{name} cannot be {value!r}") from None

    if kind == "mjString":
        return _editing.string("str", offset, put)
    if kind in VECTORS:
        return getattr(_editing, f"vector_{kind}")(ARRAY, offset, put, Vector)
    return returning("bytes" if kind == "mjByteVec" else "list[Any]", get), put


def _record(kind: str, offset: int) -> tuple[Get, Set]:
    view, copy = getattr(_editing, f"view_{kind}"), getattr(_editing, f"copy_{kind}")
    return view("M" + kind[1:], offset), lambda self, value: copy(self._address + offset, value)


def _inner(kind: str, offset: int, pointer: bool) -> tuple[Get, Set]:
    get = _editing.inner("M" + kind[1:], offset, pointer, Struct._classes, kind)
    return get, lambda self, value: get(self)._assign(value)


def _accessors(name: str, kind: str, offset: int, length: int, pointer: bool) -> Any:
    if kind.startswith("mjs"):
        return _inner(kind, offset, pointer)
    if pointer:
        return _container(name, kind, offset)
    if hasattr(_editing, f"view_{kind}"):
        return _record(kind, offset)
    if kind == "char":
        return _letters(name, offset, length)
    return _array(name, kind, offset, length) if length else _scalar(name, kind, offset)
