"""Writes the tables of quirks in mujoco.md beside this file, from engine/data/quirks.h."""

from __future__ import annotations

import ast
import re
from pathlib import Path

HEADER = Path(__file__).parents[1] / "engine/data/quirks.h"
START = "<!-- Written by generate_quirks.py from engine/data/quirks.h, as far as the next note. -->"
END = "<!-- End of the written part. -->"
RELEASES = {"k312": "3.12", "k42": "4.2", "kBoth": "3.12, 4.2"}
STRING = r'"(?:[^"\\]|\\.)*"'


def table(section: str) -> str:
    title, entries = section.split("\n", 1)
    text = f"\n### {title}\n\n| Case | Supple | MuJoCo | In |\n| --- | --- | --- | --- |\n"
    for releases, strings in re.findall(rf"Quirk::(\w+),((?:\s*{STRING},?)+)\}};", entries):
        # Python joins neighbouring literals as C++ does.
        subject, by_default, with_quirk = ast.literal_eval(f"({strings})")
        text += f"| {subject} | {by_default} | {with_quirk} | {RELEASES[releases]} |\n"
    return text


def differences() -> str:
    before, rest = Path(__file__).with_name("mujoco.md").read_text().split(START)
    tables = "".join(map(table, HEADER.read_text().split("\n// # ")[1:]))
    return f"{before}{START}\n{tables}\n{END}{rest.split(END)[1]}"


PAGES = {"mujoco.md": differences}

if __name__ == "__main__":
    for page, write in PAGES.items():
        Path(__file__).with_name(page).write_text(write())
