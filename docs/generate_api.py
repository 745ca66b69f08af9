"""Writes api.md and fields.md beside this file, from the public headers."""

from __future__ import annotations

import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "engine/generate"))

from headers import INCLUDE, read, structs

NOTICE = "<!-- Written by generate_api.py from the headers in engine/include/supple. -->"
FUNCTIONS = f"""# Functions

{NOTICE}

These are the C declarations. [Python's](python.md#functions) have the same names. A "Sizes" note
gives the length of each array, and one marked `?` may be null. The structs are in
[fields.md](fields.md).
"""
FIELDS = f"""# Structs and enums

{NOTICE}

In Python, `mjModel` is `MjModel`, and so on. A shape is rows x columns, stored row by row. The
elements of an `mjSpec` are in [`spec.h`](../engine/include/supple/spec.h), and their members mean
what the [attributes of MJCF](mjcf.md) do.
"""
HEADERS = sorted(path.stem for path in INCLUDE.glob("*.h"))


def prose(comment: str) -> str:
    """One line, in which Markdown finds no markup but the comment's own code spans."""
    parts = " ".join(comment.replace("//", "").split()).split("`")
    parts[::2] = [re.sub(r"([<*|\\])", r"\\\1", part) for part in parts[::2]]
    return "`".join(parts)


def functions_of(header: str) -> str:
    text = read(header)
    pattern = r"((?:^//.*\n)*)MJAPI ([^;]+?)(?: __attribute__[^;]*)?;(?: +//(.*))?"
    rows = "".join(
        f"| `{' '.join(declaration.split())}` | {prose(before + after)} |\n"
        for before, declaration, after in re.findall(pattern, text, re.M)
    )
    summary = prose(text[: text.index("#ifndef")])
    table = f"| Declaration | Meaning |\n| --- | --- |\n{rows}"
    return f"\n## {header}.h\n\n{summary}\n\n{table}" if rows else ""


def structs_of(header: str) -> str:
    text = ""
    for name, members in structs(header).items():
        title = re.sub(r"decltype\((\w+)::(\w+)\)", r"\1.\2", name)
        text += f"\n## {title}\n\n| Field | Type | Shape | Meaning |\n| --- | --- | --- | --- |\n"
        for m in members:
            shape = (
                f"{m.rows} x {' x '.join(m.columns)}" if m.rows else m.length.replace("][", " x ")
            )
            text += f"| `{m.name}` | `{m.type}{'*' * m.pointer}` | {shape} | {prose(m.doc)} |\n"
    return text


def enums_of(header: str) -> str:
    pattern = r"((?:^//.*\n)*)typedef enum (\w+)_ \{([^}]*)\}"
    rows = ""
    for comment, name, body in re.findall(pattern, read(header), re.M):
        items = (" ".join(item.split()) for item in re.sub("//.*", "", body).split(","))
        rows += f"| `{name}` | {prose(comment)} | {', '.join(f'`{item}`' for item in items)} |\n"
    return rows.replace(" | mj", r" \| mj")


def functions() -> str:
    return FUNCTIONS + "".join(map(functions_of, HEADERS))


def fields() -> str:
    first = ["model", "data"]
    rest = [header for header in HEADERS if header not in (*first, "spec", "editing")]
    enums = "\n## Enums\n\n| Enum | Meaning | Members |\n| --- | --- | --- |\n"
    return FIELDS + "".join(map(structs_of, first + rest)) + enums + "".join(map(enums_of, HEADERS))


PAGES = {"api.md": functions, "fields.md": fields}

if __name__ == "__main__":
    for page, write in PAGES.items():
        Path(__file__).with_name(page).write_text(write())
