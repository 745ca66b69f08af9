"""Writes the type stubs of the built package into the folder named.

Most of its members are made at run time from tables, so a type checker cannot see them.
"""

from __future__ import annotations

import enum
import importlib
import inspect
import re
import sys
from collections.abc import Iterator
from keyword import iskeyword
from pathlib import Path
from typing import Any

from generate_bindings import DTYPES
from headers import structs

PACKAGE = importlib.import_module("supple")
NOTICE = "# Generated from the package. Do not edit.\n"
STRUCTS = {
    re.sub(r"decltype\(mjVisual::(\w+)\)", r"\1", name).lower(): {m.name: m for m in members}
    for name, members in structs("model", "data", "scene_types", "render", "log").items()
}
METHODS = ("__init__", "__len__", "__getitem__", "__enter__", "__exit__", "__copy__")


def indented(lines: Iterator[str]) -> list[str]:
    return ["    " + line for line in lines]


def with_doc(head: str, doc: str | None) -> Iterator[str]:
    yield head + ":"
    yield f"    {inspect.cleandoc(doc)!r}" if doc else "    ..."


def signatures(function: Any) -> list[tuple[str, str | None]]:
    """For each overload, its parameters and result, and its documentation."""
    if native := getattr(function, "__nb_signature__", None):
        return [
            (re.sub(r"\\=?\d+", "...", text[text.index("(") :]), doc) for text, doc, *_ in native
        ]
    names = vars(PACKAGE) | function.__globals__
    found = inspect.signature(function, globals=names, eval_str=True)
    text = str(found.replace(parameters=[*map(without_default, found.parameters.values())]))
    return [(text.replace("Ellipsis", "..."), function.__doc__)]


def without_default(parameter: inspect.Parameter) -> inspect.Parameter:
    return parameter if parameter.default is parameter.empty else parameter.replace(default=...)


def function_stub(name: str, function: Any, decorator: str = "") -> Iterator[str]:
    overloads = signatures(function)
    for signature, doc in overloads:
        yield from ["@typing.overload"] * (len(overloads) > 1) + [decorator] * bool(decorator)
        yield from with_doc(f"def {name}{signature}", doc)


def type_of_field(owner: type, name: str, getter: Any) -> str:
    struct = owner.__name__.lower().lstrip("_")
    member = STRUCTS.get(struct.removesuffix("list"), {}).get(name)
    if name == "plugin_attr":
        return "numpy.typing.NDArray[numpy.int8]"
    if member and member.type == "char":
        return "bytes" if member.pointer else "typing.Any" if "][" in member.length else "str"
    if member and member.type in DTYPES:
        dtype = DTYPES[member.type]
        if member.pointer or member.length or struct.endswith("list"):
            return f"numpy.typing.NDArray[numpy.{dtype}]"
        return "float" if "float" in dtype else "bool" if "bool" in dtype else "int"
    if struct.endswith("views") and name not in ("id", "name"):
        return "numpy.typing.NDArray[typing.Any]"
    result = signatures(getter)[0][0].partition(" -> ")[2]
    return result if result not in ("", "object") else "typing.Any"


def property_stub(owner: type, name: str, member: property) -> Iterator[str]:
    kind = type_of_field(owner, name, member.fget)
    yield "@property"
    yield from with_doc(f"def {name}(self) -> {kind}", member.__doc__)
    if member.fset:
        taken = "numpy.typing.ArrayLike" if "ndarray" in kind.lower() else kind
        taken = "int" if re.search(r"\bmjt", taken) else taken.replace("bool", "int")
        yield f"@{name}.setter"
        yield f"def {name}(self, value: {'Any' if 'list[' in taken else taken}) -> None: ..."


def members_stub(owner: type) -> Iterator[str]:
    for name, kind in vars(owner).get("__annotations__", {}).items():
        if not name.startswith("_"):
            yield f"{name}: {getattr(kind, '__forward_arg__', kind)}"
    for name, member in vars(owner).items():
        if iskeyword(name) or (name.startswith("_") and name not in METHODS):
            continue
        if isinstance(member, property):
            yield from property_stub(owner, name, member)
        elif isinstance(member, type):
            yield from class_stub(member)
        elif isinstance(member, staticmethod | classmethod):
            yield from function_stub(name, member.__func__, f"@{type(member).__name__}")
        elif inspect.isfunction(member) or hasattr(member, "__nb_signature__"):
            is_static = type(member).__name__ == "nb_func"
            yield from function_stub(name, member, "@staticmethod" * is_static)
    if "__len__" in vars(owner):
        item = signatures(vars(owner)["__getitem__"])[0][0].partition(" -> ")[2]
        yield f"def __iter__(self) -> collections.abc.Iterator[{item}]: ..."


def is_ours(value: Any) -> bool:
    return isinstance(value, type) and value.__module__.startswith("supple")


def class_stub(owner: type) -> Iterator[str]:
    if issubclass(owner, enum.Enum):
        yield f"class {owner.__name__}(enum.IntEnum):"
        yield from (f"    {name} = {item.value}" for name, item in owner.__members__.items())
        return
    bases = ", ".join(map(inspect.formatannotation, owner.__bases__))
    yield from with_doc(f"class {owner.__name__}({bases})", vars(owner).get("__doc__"))
    yield from indented(members_stub(owner))


def package_stub() -> Iterator[str]:
    public = {name: value for name, value in vars(PACKAGE).items() if not name.startswith("_")}
    ours = [value for value in (vars(PACKAGE._supple) | public).values() if is_ours(value)]
    for owner in dict.fromkeys(base for value in ours for base in value.__mro__ if is_ours(base)):
        yield from class_stub(owner)
    for name, value in (public | {"__version__": ""}).items():
        if isinstance(value, type):
            yield from [f"{name} = {inspect.formatannotation(value)}"] * (value.__name__ != name)
        elif inspect.ismodule(value):
            yield f"from . import {name} as {name}"
        elif callable(value):
            yield from function_stub(name, value)
        else:
            kinds = {int: "int", float: "float", str: "str", tuple: "tuple[Any, ...]"}
            yield f"{name}: {kinds.get(type(value), 'Any')}"


def source() -> str:
    body = re.sub(r"\bsupple\.(\w+\.)?(?=\w)(?=_?[A-Zm])", "", "\n".join(package_stub()))
    # MjModel.tuple and MjSpec.tuple hide the built-in type.
    body = re.sub(r"(?<=[ \[])tuple(?=\[|:)", "builtins.tuple", body)
    modules = "abc builtins collections.abc contextlib enum numpy numpy.typing os typing zipfile"
    imports = "".join(f"import {name}\n" for name in modules.split())
    imports += "from typing import IO, Any, Optional, Union\n"
    return f"# mypy: ignore-errors\n{NOTICE}{imports}{body.replace('-> object:', '-> Any:')}\n"


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    (folder / "__init__.pyi").write_text(source())
    private = "from typing import Any\ndef __getattr__(name: str) -> Any: ...\n"
    (folder / "_supple.pyi").write_text(f"{NOTICE}from supple import *\n{private}")
    (folder / "py.typed").touch()
