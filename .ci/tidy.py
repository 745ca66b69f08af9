"""Runs clang-tidy on each file that has not passed with the same inputs before.

Usage: tidy.py BUILD [FILE...]
"""

from __future__ import annotations

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# From this version on it passes over system headers, which makes it several times faster.
PROGRAM = "clang-tidy-22"
ROOT = Path(__file__).resolve().parents[1]
CONFIGS = [ROOT / ".clang-tidy", ROOT / "test/.clang-tidy"]
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "supple-tidy"
# Without the precompiled header, each file is also checked to include what it uses.
GCC_ONLY = re.compile(
    r"-fno-gnu-unique|-fpch-preprocess|-Winvalid-pch|-Wno-maybe-uninitialized|-include$|.*cmake_pch"
)
# libstdc++ 12 sorts with a function that it deprecates. The build still warns of our own uses.
# -Wcomma keeps statements apart.
OWN_FLAGS = ["-Wno-deprecated-declarations", "-Wcomma"]


def output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@functools.cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def headers_by_object(build: Path) -> dict[str, list[Path]]:
    """What each object file was last compiled from, as Ninja recorded it."""
    records = re.findall(
        r"^(\S+): #deps.*\n((?: +.+\n)*)", output("ninja", "-C", str(build), "-t", "deps"), re.M
    )
    return {name: [build / line.strip() for line in lines.splitlines()] for name, lines in records}


def check(source: str, flags: list[str], inputs: list[Path], version: str) -> bool:
    settings = version + " ".join([source, *flags]).replace(str(ROOT), "")
    digests = [digest(path) for path in [*CONFIGS, *inputs]]
    stamp = PASSED / hashlib.sha256("".join([settings, *digests]).encode()).hexdigest()
    if stamp.exists():
        return True
    result = subprocess.run(
        [PROGRAM, "--quiet", source, "--", *flags, *OWN_FLAGS], capture_output=True, text=True
    )
    if result.returncode:
        print(result.stdout + result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    tracked = {ROOT / name for name in output("git", "-C", str(ROOT), "ls-files").splitlines()}
    chosen = {Path(name).resolve() for name in sys.argv[2:]} or tracked
    PASSED.mkdir(parents=True, exist_ok=True)
    version, headers = output(PROGRAM, "--version"), headers_by_object(build)
    jobs = {}  # a kernel is compiled for each instruction set, and checked for the first
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source not in chosen or source in jobs:
            continue
        words = [word.replace('\\"', '"') for word in entry["command"].split()]
        end = words.index("-o")
        flags = [word for word in words[1:end] if not GCC_ONLY.match(word)]
        jobs[source] = (str(source), flags, headers[words[end + 1]], version)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda job: check(*job), jobs.values()))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
