"""Runs the benchmarks that a page names, and puts what each prints in its place.

A place starts with a comment that gives a script of this folder and its arguments.
"""

from __future__ import annotations

import argparse
import re
import shlex
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PLACE = re.compile(r"(<!-- Figures: (.*?) -->\n).*?(<!-- End -->)", re.DOTALL)


def refill(place: re.Match[str]) -> str:
    start, command, end = place.groups()
    print(command, file=sys.stderr, flush=True)
    script, *arguments = shlex.split(command)
    call = [sys.executable, "-B", str(HERE / script), *arguments]
    printed = subprocess.run(call, cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return f"{start}\n{printed.stdout.strip()}\n\n{end}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", nargs="?", type=Path, default=ROOT / "docs/performance.md")
    page = parser.parse_args().page
    page.write_text(PLACE.sub(refill, page.read_text("utf-8")), "utf-8")
