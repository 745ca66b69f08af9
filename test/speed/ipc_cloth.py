"""Times a cloth of 1,024 vertices that has ipc, against MuJoCo, for 0.8 s from its release."""

from __future__ import annotations

import time

import mujoco
import supple

PARTS, STEPS_IN_PART = 10, 20
SCENES = {
    "Draped on a ball": ('<geom size=".12" pos="0 0 .12"/>', 'pos="0 0 .26"'),
    "Dropped on its edge into a heap": ("", 'pos="0 0 .33" euler="80 5 0"'),
}


def scene(obstacle: str, pose: str, solver: str) -> str:
    return f"""<mujoco>
      <option integrator="discrete" timestep=".004" solver="{solver}"/><size memory="500M"/>
      <worldbody><geom type="plane" size="1 1 .1"/>{obstacle}
        <flexcomp name="cloth" count="32 32 1" spacing=".02 .02 .02" radius=".001" mass=".1" {pose}>
          <contact ipc="true"/>
          <elasticity young="1e5" poisson=".2" thickness=".001" elastic2d="both" damping=".001"/>
        </flexcomp>
      </worldbody></mujoco>"""


def milliseconds_per_step(xml: str) -> list[float]:
    """Of Supple and of MuJoCo, which take turns."""
    runs = []
    for engine in (supple, mujoco):
        model = engine.MjModel.from_xml_string(xml)
        runs.append((engine, model, engine.MjData(model)))
    seconds = [0.0, 0.0]
    for _ in range(PARTS):
        for i, (engine, model, data) in enumerate(runs):
            start = time.process_time()
            engine.mj_step(model, data, STEPS_IN_PART)
            seconds[i] += time.process_time() - start
    ours, theirs = (data.flexvert_xpos[:, 2] for _, _, data in runs)
    if not (ours.min() > 0 and abs(ours.mean() - theirs.mean()) < 0.02):
        raise SystemExit("the cloths end at different heights, so their times mean nothing")
    return [1e3 * total / (PARTS * STEPS_IN_PART) for total in seconds]


if __name__ == "__main__":
    print("| Cloth | Solver | ms per step | MuJoCo's | Against MuJoCo |")
    print("| --- | --- | ---: | ---: | ---: |")
    for name, (obstacle, pose) in SCENES.items():
        for solver in ("Newton", "CG"):
            ours, theirs = milliseconds_per_step(scene(obstacle, pose, solver))
            print(
                f"| {name} | {solver} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f}x |",
                flush=True,
            )
