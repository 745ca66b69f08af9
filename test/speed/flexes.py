"""Times large flexes, and prints the tables of "Flexes" in docs/performance.md."""

from __future__ import annotations

import argparse
import importlib
import time

import supple
from scene import Scene

STEPS_IN_TURN = 10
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
AGAINST_MUJOCO = {  # each with the steps that it takes to fall and to land
    "Rod": (model(DISCRETE, rod(1001)), 400),
    "Rod, with CG": (model(f"{DISCRETE} {CG}", rod(1001)), 400),
    "Clay": (model(DISCRETE, block(10, CLAY)), 150),
    "Clay, with CG": (model(f"{DISCRETE} {CG}", block(10, CLAY)), 150),
}
ON_THREADS = {
    "Clay": model(f"{DISCRETE} {CG}", block(22, CLAY)),
    "Elastic cloth": model(f'integrator="implicitfast" {CG}', sheet(100, FABRIC)),
    "Cloth with an edge equality": model(CG, sheet(100, '<edge equality="true"/>')),
}


def compare(name: str, ours: Scene, other: Scene, steps: int) -> None:
    """The two are scenes with the same model, and take turns through their first steps."""
    seconds = [0.0, 0.0]
    for _ in range(steps // STEPS_IN_TURN):
        for i, scene in enumerate((ours, other)):
            start = time.perf_counter()
            scene.engine.mj_step(scene.model, scene.data, STEPS_IN_TURN)
            seconds[i] += time.perf_counter() - start
    if any(warning.number for scene in (ours, other) for warning in scene.data.warning):
        raise SystemExit(f"{name} has warned, so its time means nothing")
    step, lead = 1e3 * seconds[0] / steps, seconds[1] / seconds[0]
    print(f"| {name} | {ours.model.nflexvert:,} | {step:.1f} | {lead:.1f}x |", flush=True)


def against_mujoco() -> None:
    mujoco = importlib.import_module("mujoco")
    print(f"| Flex | Vertices | ms per step | Against MuJoCo {mujoco.__version__} |")
    print("| --- | ---: | ---: | ---: |")
    for name, (xml, steps) in AGAINST_MUJOCO.items():
        compare(name, Scene(supple, xml), Scene(mujoco, xml), steps)


def on_threads() -> None:
    print("| Flex | Vertices | ms per step, on two threads | Against one |")
    print("| --- | ---: | ---: | ---: |")
    for name, xml in ON_THREADS.items():
        two, one = Scene(supple, xml), Scene(supple, xml)
        supple.mju_threadpool(two.data, 1)
        compare(name, two, one, 150)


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
