"""Times large flexes, and prints the tables of "Flexes" in docs/performance.md."""

from __future__ import annotations

import argparse
import importlib
import statistics
import time
from typing import Any

import supple

ROUNDS = 5
FLOOR = '<geom type="plane" size="0 0 1"/>'
ALONE = '<contact selfcollide="none"/>'
DISCRETE = 'integrator="discrete"'
CG = 'solver="CG" tolerance="1e-6"'


def model(option: str, world: str) -> str:
    head = f'<size memory="2G"/><option {option}/>'
    return f"<mujoco>{head}<worldbody>{FLOOR}{world}</worldbody></mujoco>"


def rod(count: int) -> str:
    return f"""<flexcomp name="rod" dim="1" count="{count} 1 1" spacing=".01 1 1" pos="0 0 1"
      mass="{0.001 * count}" radius=".002"><edge equality="true"/>{ALONE}
      <elasticity young="2e8" damping=".002"/><pin id="0 1"/></flexcomp>"""


def block(side: int, material: str) -> str:
    return f"""<flexcomp name="block" dim="3" count="{side} {side} {side}" spacing=".02 .02 .02"
      pos="0 0 {0.014 * side}" euler="10 5 0" mass="{0.008 * side**3}" radius=".002">
      <elasticity {material} poisson=".3" damping=".002"/>{ALONE}</flexcomp>"""


def sheet(side: int, material: str) -> str:
    return f"""<flexcomp name="sheet" count="{side} {side} 1" spacing=".02 .02 .02" pos="0 0 2"
      mass="{1e-4 * side**2}" radius=".002">{material}{ALONE}<pin id="0 {side - 1}"/></flexcomp>"""


CLAY = 'young="5e4" yield=".02"'
FABRIC = '<elasticity young="2e5" thickness=".001" elastic2d="both" damping=".002"/>'
AGAINST_MUJOCO = {
    "Rod": model(DISCRETE, rod(1001)),
    "Rod, with CG": model(f"{DISCRETE} {CG}", rod(1001)),
    "Clay": model(DISCRETE, block(10, CLAY)),
    "Clay, with CG": model(f"{DISCRETE} {CG}", block(10, CLAY)),
}
ON_THREADS = {
    "Clay": model(f"{DISCRETE} {CG}", block(22, CLAY)),
    "Elastic cloth": model(f'integrator="implicitfast" {CG}', sheet(100, FABRIC)),
    "Cloth with an edge equality": model(CG, sheet(100, '<edge equality="true"/>')),
}


class Motion:
    """A model that is well under way, and the time of its next steps."""

    def __init__(self, engine: Any, xml: str) -> None:
        self.engine = engine
        self.model = engine.MjModel.from_xml_string(xml)
        self.data = engine.MjData(self.model)
        engine.mj_step(self.model, self.data, 60)

    def seconds_per_step(self, steps: int) -> float:
        start = time.perf_counter()
        self.engine.mj_step(self.model, self.data, steps)
        if any(warning.number for warning in self.data.warning):
            raise SystemExit("the step has warned, so its time means nothing")
        return (time.perf_counter() - start) / steps


def compare(name: str, ours: Motion, other: Motion, steps: int) -> None:
    rounds = [(ours.seconds_per_step(steps), other.seconds_per_step(steps)) for _ in range(ROUNDS)]
    step = statistics.median(mine for mine, _ in rounds)
    lead = statistics.median(theirs / mine for mine, theirs in rounds)
    print(f"| {name} | {ours.model.nflexvert:,} | {1e3 * step:.2f} | {lead:.1f}x |", flush=True)


def against_mujoco() -> None:
    mujoco = importlib.import_module("mujoco")
    print(f"| Flex | Vertices | ms per step | Against MuJoCo {mujoco.__version__} |")
    print("| --- | ---: | ---: | ---: |")
    for name, xml in AGAINST_MUJOCO.items():
        compare(name, Motion(supple, xml), Motion(mujoco, xml), 5)


def on_threads() -> None:
    print("| Flex | Vertices | ms per step, on two threads | Against one |")
    print("| --- | ---: | ---: | ---: |")
    for name, xml in ON_THREADS.items():
        two, one = Motion(supple, xml), Motion(supple, xml)
        supple.mju_threadpool(two.data, 1)
        compare(name, two, one, 10)


def main() -> None:
    tables = {"mujoco": against_mujoco, "threads": on_threads}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables)
    only = parser.parse_args().only
    for name, table in tables.items():
        if only in (None, name):
            table()
            print()


if __name__ == "__main__":
    main()
