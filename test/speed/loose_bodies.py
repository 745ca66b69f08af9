"""Times the Wide solver on piles of boxes, beside MuJoCo's CG."""

from __future__ import annotations

import argparse
import importlib
import random
import statistics

import supple
from scene import Scene


def pile(count: int, solver: str) -> str:
    """Boxes of 10 cm laid like bricks: one island, in contact from the first step."""
    side, angles = round(count ** (1 / 3)), random.Random(1)
    boxes = []
    for i in range(count):
        z, y, x = i // side**2, i // side % side, i % side
        shift = 0.055 * (z % 2)
        boxes.append(f"""<body pos="{x * 0.115 + shift} {y * 0.115 + shift} {0.0499 + z * 0.0999}"
          euler="0 0 {angles.uniform(-4, 4)}">
          <freejoint/><geom type="box" size=".05 .05 .05"/></body>""")
    return f"""<mujoco><option solver="{solver}"/><size memory="{count // 4 + 1}M"/>
      <worldbody><geom type="plane" size="0 0 1"/>{"".join(boxes)}</worldbody></mujoco>"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("counts", nargs="*", type=int, default=[100, 1000, 10000], help="of boxes")
    add("--steps", type=int, default=20, help="in a round (default: %(default)s)")
    add("--rounds", type=int, default=3, help="(default: %(default)s)")
    add("--compare-up-to", type=int, default=1000, help="boxes; MuJoCo is slow to load more")
    options = parser.parse_args()
    if min(*options.counts, options.steps, options.rounds) < 1:
        parser.error("counts, steps and rounds must be positive")

    print(
        "| Boxes | Contacts | ms per step | µs per box | Working memory, MB | Against MuJoCo's CG |"
    )
    print("| ---: | ---: | ---: | ---: | ---: | ---: |")
    for count in options.counts:
        piles = [Scene(supple, pile(count, "Wide"))]
        if count <= options.compare_up_to:
            piles.append(Scene(importlib.import_module("mujoco"), pile(count, "CG")))
        rounds = [[p.seconds_per_step(options.steps) for p in piles] for _ in range(options.rounds)]
        step, data = statistics.median(times[0] for times in rounds), piles[0].data
        ratio = statistics.median(times[-1] / times[0] for times in rounds)
        print(
            f"| {count:,} | {data.ncon:,} | {1e3 * step:.2f} | {1e6 * step / count:.1f} "
            f"| {data.maxuse_arena / 1e6:.0f} | {f'{ratio:.0f}x' if len(piles) > 1 else ''} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
