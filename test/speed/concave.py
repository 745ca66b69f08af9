"""Times concave meshes, and prints the tables of "Concave meshes" in docs/performance.md."""

from __future__ import annotations

import multiprocessing
import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import mujoco
import supple

sys.path.append(str(Path(__file__).parents[1] / "python"))
import turned

SECONDS, ROUNDS = 3, 5
DROPS = [(".01 0 .1", "5 10 0"), (".01 0 .2", "85 10 0"), ("0 0 .03", "2 0 0")]


def seconds_to_run(engine: Any, model: Any) -> float:
    data = engine.MjData(model)
    start = time.perf_counter()
    engine.mj_step(model, data, round(SECONDS / model.opt.timestep))
    elapsed = time.perf_counter() - start
    if not abs(data.qpos[2]) < 0.1:
        raise SystemExit("the part has left the scene, so its time means nothing")
    return elapsed


def peak_mebibytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def mug_in_bowl(files: dict[str, bytes]) -> str:
    """Runs in a new process, so that nothing is cached and the peak of memory is its own."""
    before, times = peak_mebibytes(), []
    for pos, euler in DROPS:
        xml = f"""<mujoco><asset><mesh file="bowl.obj"/><mesh file="mug.obj"/></asset><worldbody>
          <geom type="mesh" mesh="bowl"/><body pos="{pos}" euler="{euler}"><freejoint/>
          <geom type="mesh" mesh="mug"/></body></worldbody></mujoco>"""
        start = time.perf_counter()
        model = supple.MjModel.from_xml_string(xml, files)
        if not times:
            loading, peak = time.perf_counter() - start, peak_mebibytes() - before
        times.append(statistics.median(seconds_to_run(supple, model) for _ in range(ROUNDS)))
    bowl, mug = model.mesh_facenum
    return (
        f"| {mug:,} | {bowl:,} | {loading:.2f} s | {SECONDS / max(times):.1f} to"
        f" {SECONDS / min(times):.0f}x | {model.nbuffer / 2**20:.0f} MiB | {peak:.0f} MiB |"
    )


def mugs() -> None:
    print("| Mug's faces | Bowl's faces | Loading | Against real time | Model | Peak, loading |")
    print("| ---: | ---: | ---: | ---: | ---: | ---: |")
    context = multiprocessing.get_context("forkserver")
    for fineness in (1, 10**0.5):
        bowl = turned.bowl(0.12, 0.005, round(100 * fineness), round(50 * fineness))
        meshes = {"bowl.obj": bowl, "mug.obj": turned.mug(fineness)}
        files = {name: turned.as_obj(mesh).encode() for name, mesh in meshes.items()}
        with ProcessPoolExecutor(1, context) as process:
            print(process.submit(mug_in_bowl, files).result(), flush=True)


def pegs() -> None:
    print("| Sides of the peg and its hole | µs per step | Against MuJoCo |")
    print("| ---: | ---: | ---: |")
    socket = [(0, -0.01), (0.03, -0.01), (0.03, 0.04), (0.0105, 0.04), (0.0105, 0), (0, 0)]
    peg = [(0, 0), (0.01, 0), (0.01, 0.06), (0, 0.06)]
    for sides in (4, 32):
        meshes = (turned.as_mjcf(n, turned.lathe(p, sides)) for n, p in [("s", socket), ("p", peg)])
        xml = f"""<mujoco><default><geom type="sdf" friction=".2"/></default>
          <asset>{"".join(meshes)}</asset><worldbody><geom mesh="s"/>
          <body pos=".0002 0 .035" euler=".5 .5 0"><freejoint/><geom mesh="p"/></body>
          </worldbody></mujoco>"""
        models = {engine: engine.MjModel.from_xml_string(xml) for engine in (mujoco, supple)}
        rounds = [[seconds_to_run(*pair) for pair in models.items()] for _ in range(ROUNDS)]
        ours = statistics.median(own for _, own in rounds) * 0.002 / SECONDS
        ratio = statistics.median(theirs / own for theirs, own in rounds)
        print(f"| {sides} | {1e6 * ours:.0f} | {ratio:.1f}x |", flush=True)


if __name__ == "__main__":
    mugs()
    print()
    pegs()
