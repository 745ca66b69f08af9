"""Times Supple beside MuJoCo on the same states and controls, as docs/performance.md tells."""

from __future__ import annotations

import argparse
import importlib.util
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from figures import Comparison, Row, chart
from replay import Engine, EngineError, Segment, Simulator

ROOT = Path(__file__).resolve().parents[2]
RIGID = ("humanoid", "quadruped", "arm", "crowd", "tower", "pile")
GYMNASIUM = ("ant", "half_cheetah", "hopper", "humanoid", "pusher")
THREADED_DOFS = 200  # smaller models have too little work to share
PATIENCE = 20  # seconds after which a model gets no further round


def find_models(paths: list[Path]) -> Iterator[tuple[str, Path]]:
    """Names and files. In a folder, every XML file is tried."""
    for path in paths:
        if not path.is_dir():
            yield path.stem, path
        for file in sorted(path.rglob("*.xml")):
            name = file.relative_to(path).with_suffix("")
            yield (name.parent if name.name == name.parent.name else name).as_posix(), file


def standard_models() -> Iterator[tuple[str, Path]]:
    yield from find_models([ROOT / "model" / f"{name}/{name}.xml" for name in RIGID])
    yield from ((f"flex/{name}", path) for name, path in find_models([ROOT / "model/flex"]))
    if (package := importlib.util.find_spec("gymnasium")) and package.origin:
        assets = Path(package.origin).parent / "envs/mujoco/assets"
        yield from ((f"gymnasium/{name}", assets / f"{name}.xml") for name in GYMNASIUM)


def thread_gain(ours: Engine, motion: list[Segment], rounds: int) -> float:
    def seconds(threads: int) -> float:
        return ours.call(Simulator.replay, motion, threads).clock

    return statistics.median(seconds(1) / seconds(2) for _ in range(rounds))


def measure(name: str, path: Path, ours: Engine, peer: Engine, options: argparse.Namespace) -> Row:
    """The peer records the motion."""
    load_ratio = peer.call(Simulator.load, path) / ours.call(Simulator.load, path)
    dofs = ours.call(Simulator.dofs)
    if dofs == 0:
        raise EngineError("nothing in it moves")
    motion = peer.call(Simulator.record, options.steps, options.seconds)

    own_times: list[float] = []
    ratios: list[float] = []
    deadline = time.monotonic() + PATIENCE
    while len(own_times) < options.rounds and time.monotonic() < deadline:
        theirs = peer.call(Simulator.replay, motion)
        mine = ours.call(Simulator.replay, motion)
        if theirs.warnings > mine.warnings:
            raise EngineError("MuJoCo warned, so the work differs")
        if mine.warnings > theirs.warnings or mine.contacts < 0.5 * theirs.contacts - 1:
            raise EngineError("Supple warned or found far fewer contacts, so the work differs")
        ratios.append(theirs.processor / mine.processor)
        own_times.append(mine.processor)

    return Row(
        name,
        dofs,
        statistics.median(own_times),
        statistics.median(ratios),
        thread_gain(ours, motion, options.rounds) if dofs >= THREADED_DOFS else None,
        load_ratio,
    )


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("models", nargs="*", type=Path, help="files or folders; by default, ours and Gymnasium's")
    add("--steps", type=positive, default=1000, help="of the motion (default: %(default)s)")
    add("--seconds", type=float, default=1, help="cut it where MuJoCo has taken this long")
    add("--rounds", type=positive, default=5, help="of replays (default: %(default)s)")
    add("--chart", type=Path, help="draw the ratios into this SVG or PNG file")
    options = parser.parse_args()
    for path in options.models:
        if not path.exists():
            parser.error(f"{path} does not exist")
    return options


def main() -> int:
    options = parse_options()
    ours, peer = Engine("supple"), Engine("mujoco")
    comparison = Comparison(f"MuJoCo {peer.call(Simulator.version)}", [])

    print(comparison.heading())
    for name, path in find_models(options.models) if options.models else standard_models():
        try:
            comparison.rows.append(measure(name, path, ours, peer, options))
            print(comparison.line(comparison.rows[-1]), flush=True)
        except EngineError as error:
            print(f"Skipped {path}: {error}", file=sys.stderr)
    if not comparison.rows:
        print("No model could be timed.", file=sys.stderr)
        return 1
    print(comparison.summary())

    if options.chart:
        chart(comparison, options.chart)
    return 0


if __name__ == "__main__":
    sys.exit(main())
