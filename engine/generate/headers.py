"""Reads the public C headers, which are the only list of fields, enums and functions."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[1] / "include" / "supple"
NOTICE = "// Generated from the public headers. Do not edit.\n"


@dataclass
class Member:
    type: str
    name: str
    pointer: bool = False
    length: str = ""  # of an array stored in place
    doc: str = ""
    rows: str = ""  # of the array that a pointer leads to
    columns: list[str] = field(default_factory=list)  # factors of the row width


@dataclass
class Parameter:
    type: str  # without const and the last *
    name: str
    const: bool
    pointer: bool
    size: str = ""
    optional: bool = False

    @property
    def full_type(self) -> str:
        return "const " * self.const + self.type + "*" * self.pointer


@dataclass
class Function:
    result: str
    name: str
    parameters: list[Parameter]
    doc: str

    @property
    def signature(self) -> str:
        return ", ".join(f"{p.full_type} {p.name}" for p in self.parameters)

    @property
    def arguments(self) -> str:
        return ", ".join(p.name for p in self.parameters)


def read(header: str) -> str:
    return (INCLUDE / f"{header}.h").read_text()


def _members(body: str) -> list[Member]:
    members = []
    pattern = r"^ +(\w+)(\*?)\s+(\w+)(?:\[(.*?)\])?;(?: +// (.*(?:\n {3,}//.*)*))?"
    for kind, star, name, length, comment in re.findall(pattern, body, re.M):
        member = Member(kind, name, bool(star), length, re.sub(r"\s*\n\s*//", "", comment))
        if shape := re.search(r" \((n\w*) x (\S+)\)$", member.doc):
            member.doc = member.doc[: shape.start()]
            member.rows, member.columns = shape[1], shape[2].split("*")
        members.append(member)
    return members


def structs(*headers: str) -> dict[str, list[Member]]:
    """Members by C++ type. An unnamed inner struct is listed under its decltype."""
    found = {}
    text = "".join(map(read, headers))
    for name, body in re.findall(r"^typedef struct (\w+)_ \{(.*?)^\}", text, re.M | re.S):
        inner = r"  struct \{(.*?)\} (\w+);"
        for inner_body, inner_name in re.findall(inner, body, re.S):
            found[f"decltype({name}::{inner_name})"] = _members(inner_body)
        if members := _members(re.sub(inner, "", body, flags=re.S)):
            found[name] = members
    return found


def enums(*headers: str) -> dict[str, list[str]]:
    text = "".join(map(read, headers))
    return {
        name: [item.split()[0] for item in body.split(",")]
        for name, body in re.findall(r"typedef enum (\w+)_ \{(.*?)\}", text, re.S)
    }


def constants() -> list[str]:
    return re.findall(r"^#define (mj\w+) ", read("types"), re.M)


def functions(*headers: str) -> list[Function]:
    found = []
    text = "".join(map(read, headers))
    pattern = r"((?:^//.*\n)+)MJAPI ([\w *]+?) (\w+)\(([^)]*)\);"
    for comment, result, name, listed in re.findall(pattern, text, re.M):
        doc, _, sizes = " ".join(comment.replace("//", "").split()).partition(" Sizes: ")
        parameters = [
            Parameter(kind, label, bool(const), bool(star or size), size)
            for const, kind, star, label, size in re.findall(
                r"(const )?(\w+\*??)(\*?)\s+(\w+)(?:\[(\d+)\])?", listed
            )
        ]
        for label, optional, size in re.findall(r"(\w+)(\??) = ([^;]+)", sizes):
            (parameter,) = (p for p in parameters if p.name == label)
            parameter.size, parameter.optional = size, bool(optional)
        found.append(Function(result, name, parameters, doc))
    return found
