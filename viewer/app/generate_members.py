"""Writes to a file the members that the panels show, from the public headers."""

import sys
from pathlib import Path

from headers import NOTICE, structs


def macro(name: str, rows: list[str]) -> str:
    return " \\\n  ".join([f"#define {name}(X)", *(f"X({row})" for row in rows)]) + "\n"


def main() -> None:
    records = structs("model", "data")
    counts = {member.name for member in records["mjModel"]}

    def count(factor: str) -> str:
        return factor if factor.isdigit() or factor.startswith("mj") else of_record(factor)

    def of_record(name: str) -> str:
        return f"m.{name}" if name in counts else f"d.{name}"

    arrays = [
        f"{member.name}, {count(member.rows)}, {' * '.join(map(count, member.columns))}"
        for member in records["mjData"]
        if member.rows and member.type in ("mjtNum", "int", "mjtBool")
    ]
    text = NOTICE + "#pragma once\n" + macro("SUPPLE_DATA_ARRAYS", arrays)
    for part in ("map", "scale", "rgba"):
        names = [member.name for member in records[f"decltype(mjVisual::{part})"]]
        text += macro(f"SUPPLE_VISUAL_{part.upper()}", names)
    Path(sys.argv[1]).write_text(text)


if __name__ == "__main__":
    main()
