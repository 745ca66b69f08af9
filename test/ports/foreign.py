"""Compiles the library's sources for macOS and Windows, with Zig's Clang and its system headers.

Usage: foreign.py BUILD HEADERS JOBS [FILE...]

BUILD is configured for Linux, and gives the files and their flags. HEADERS has the libraries'.
"""

from __future__ import annotations

import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SYSTEMS = ["aarch64-macos", "x86_64-windows-gnu"]
TARGETS = ["supple_engine", "supple_kernels_baseline", "supple_compiler", "supple"]


@dataclass(frozen=True)
class Target:
    name: str
    flags: list[str]
    precompiled: Path | None
    sources: list[str]


def read_target(build: Path, name: str) -> Target:
    entries = json.loads((build / "compile_commands.json").read_text())
    own = [e for e in entries if f"/{name}.dir/" in e["command"] and e["file"].endswith(".cc")]
    words = shlex.split(own[0]["command"])
    flags = [word for word in words if word.startswith(("-D", "-I", "-std", "-W"))]
    flags += [f"-idirafter{words[i + 1]}" for i, word in enumerate(words) if word == "-isystem"]
    precompiled = next((Path(word) for word in words if word.endswith("cmake_pch.hxx")), None)
    return Target(name, flags, precompiled, [entry["file"] for entry in own])


def compile_for(system: str, *arguments: str | Path) -> bool:
    command = [sys.executable, "-m", "ziglang", "c++", "-target", system, "-c", "-Werror"]
    # By default Zig adds a sanitizer and debugging information, which only take time here.
    command += ["-g0", "-fno-sanitize=undefined", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True)
    print(result.stderr, end="", flush=True)
    return result.returncode == 0


def compile_target(system: str, target: Target, folder: Path, jobs: int) -> list[bool]:
    folder.mkdir(parents=True, exist_ok=True)
    flags = target.flags
    if target.precompiled and target.sources:
        header = folder / "headers.pch"
        source = ["-Wno-pragma-system-header-outside-header", "-x", "c++-header"]
        if not compile_for(system, *flags, *source, target.precompiled, "-o", header):
            return [False] * len(target.sources)
        flags = [*flags, "-include-pch", str(header)]

    def compile_source(index: int) -> bool:
        return compile_for(system, *flags, target.sources[index], "-o", folder / f"{index}.o")

    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(compile_source, range(len(target.sources))))


def main() -> int:
    build, headers, jobs = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
    chosen = {str(Path(name).resolve()) for name in sys.argv[4:]}
    targets = [read_target(build, name) for name in TARGETS]
    for target in targets:
        target.flags.extend([f"-idirafter{headers}", "-DSUPPLE_BUILDS_LIBRARY"])
        if chosen:
            target.sources[:] = chosen.intersection(target.sources)
    failed = False
    for system in SYSTEMS:
        results = []
        for target in targets:
            results += compile_target(system, target, build / system / target.name, jobs)
        print(f"{system}: {sum(results)} of {len(results)} files compile", flush=True)
        failed |= not all(results)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
