"""Times Batch.render against MuJoCo's Renderer, and prints the figures of docs/cameras.md."""

from __future__ import annotations

import resource
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import mujoco
import supple
from supple.batch import Batch

MODELS = Path(__file__).parents[2] / "model"
VIEWS = {
    "arm/arm.xml": "hand",
    "quadruped/quadruped.xml": "follow",
    "humanoid/humanoid.xml": "follow",
}
SIDE, WORLDS, MANY_WORLDS, ROUNDS = 84, 32, 4096, 9


def milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1e3 * (time.process_time() - start)


def peak_mebibytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def memory(name: str, camera: str) -> str:
    batch = Batch(supple.MjModel.from_xml_path(str(MODELS / name)), MANY_WORLDS)
    before = peak_mebibytes()
    pictures = batch.render(camera, SIDE, SIDE).nbytes / 2**20
    return f"{pictures:.1f} MiB of pictures raise the peak by {peak_mebibytes() - before:.1f} MiB"


def cell(name: str, camera: str, kind: str) -> str:
    batch = Batch(supple.MjModel.from_xml_path(str(MODELS / name)), WORLDS, nthread=1)
    model = mujoco.MjModel.from_xml_path(str(MODELS / name))
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    option = mujoco.MjvOption()
    option.sitegroup[:] = option.flags[mujoco.mjtVisFlag.mjVIS_RANGEFINDER] = 0
    with mujoco.Renderer(model, SIDE, SIDE) as renderer:
        for flag in (mujoco.mjtRndFlag.mjRND_SHADOW, mujoco.mjtRndFlag.mjRND_REFLECTION):
            renderer.scene.flags[flag] = False
        if kind != "rgb":
            getattr(renderer, f"enable_{kind}_rendering")()
        renderer.update_scene(data, camera, option)
        draw = partial(batch.render, camera, SIDE, SIDE, kind)
        rounds = [
            (milliseconds(draw) / WORLDS, milliseconds(renderer.render)) for _ in range(ROUNDS)
        ]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    return f"{ours:.2f} ms, {theirs / ours:.0f}x"


def main() -> None:
    print(f"{MANY_WORLDS} worlds:", memory(*next(iter(VIEWS.items()))))  # while the peak is its own
    for name, camera in VIEWS.items():
        cells = [cell(name, camera, kind) for kind in ("rgb", "depth", "segmentation")]
        print(f"| {Path(name).stem}, `{camera}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
