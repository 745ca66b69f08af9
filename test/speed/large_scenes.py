"""Times scenes of a usual size beside MuJoCo, and then at ten times that size."""

from __future__ import annotations

import importlib
import statistics
from collections.abc import Callable

import supple
from scene import Scene

STEPS, ROUNDS = 30, 9
FLOOR = '<geom type="plane" size="0 0 1"/>'


def on_grid(count: int, item: str, height: float) -> str:
    """`item` has the fields `pos` and `i`."""
    return "".join(
        item.format(pos=f"{i % 100 * 0.3} {i // 100 * 0.3} {height}", i=i) for i in range(count)
    )


def model(world: str, rest: str = "") -> str:
    return f'<mujoco><size memory="100M"/><worldbody>{world}</worldbody>{rest}</mujoco>'


def balls(count: int, inside: str = "") -> str:
    ball = f'<body pos="{{pos}}"><freejoint/><geom size=".1"/>{inside}</body>'
    return on_grid(count, ball, 0.0999)


def doors(count: int) -> str:
    door = '<joint axis="0 1 0" frictionloss=".1"/><geom size=".05" pos=".1 0 0"/>'
    return model(on_grid(count, f'<body pos="{{pos}}">{door}</body>', 1))


def room(count: int) -> str:
    tiles = on_grid(count, '<geom type="box" size=".15 .15 .01" pos="{pos}"/>', -0.01)
    return model(tiles + balls(10))


def sensing(sensor: str) -> Callable[[int], str]:
    def build(count: int) -> str:
        sensors = on_grid(count, f'<{sensor} site="s{{i}}"/>', 0)
        site = '<site name="s{i}" size=".2" zaxis="1 1 0"/>'
        return model(FLOOR + balls(count, site), f"<sensor>{sensors}</sensor>")

    return build


SCENES: dict[str, Callable[[int], str]] = {
    "Balls on a floor": lambda count: model(FLOOR + balls(count)),
    "The same, with touch sensors": sensing("touch"),
    "The same, with rangefinders": sensing("rangefinder"),
    "Hinges with dry friction": doors,
    "Fixed tiles under ten balls": room,
}


def main() -> None:
    mujoco = importlib.import_module("mujoco")
    against = f"Against MuJoCo {mujoco.__version__}"
    print(f"| 1,000 of | µs per step | {against} | Step of 10,000, against 1,000 |")
    print("| --- | ---: | ---: | ---: |")
    for name, build in SCENES.items():
        scenes = Scene(supple, build(1000)), Scene(mujoco, build(1000)), Scene(supple, build(10000))
        rounds = [[scene.seconds_per_step(STEPS) for scene in scenes] for _ in range(ROUNDS)]
        step = statistics.median(times[0] for times in rounds)
        lead, growth = (statistics.median(times[k] / times[0] for times in rounds) for k in (1, 2))
        print(f"| {name} | {1e6 * step:.0f} | {lead:.1f}x | {growth:.0f}x |", flush=True)


if __name__ == "__main__":
    main()
