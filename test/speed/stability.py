"""Lists the models that are stable with MuJoCo's physics, and diverge with Supple's or its flags.

Each model runs from its first keyframe, under the same seeded random controls in every setting. A
run diverges if it raises a warning or an error, or if its top speed is wildly above that under
compat="4.2".
"""

from __future__ import annotations

import argparse
import importlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

mj: Any = importlib.import_module("supple")
HARD = int(mj.mjtEnableBit.mjENBL_HARD)
SPECULATIVE = int(mj.mjtEnableBit.mjENBL_SPECULATIVE)
SETTINGS = {"default": 0, "hard": HARD, "speculative": SPECULATIVE, "both": HARD | SPECULATIVE}
STEPS_PER_CONTROL, CONTROLS_PER_TARGET = 5, 10
# A speed is wild if it is above this factor times that under compat, and above this many m/s or
# rad/s. A run under compat that is faster than the last figure is not stable itself.
WILD_FACTOR, WILD_SPEED, UNSTABLE_SPEED = 10, 100, 1e4
SMALL_MODEL = 60  # dofs; larger ones take fewer steps


@dataclass
class Outcome:
    top_speed: float = 0.0
    failure: str = ""

    def __str__(self) -> str:
        return self.failure or f"top speed {self.top_speed:.3g}"

    def is_stable(self) -> bool:
        return not self.failure and self.top_speed < UNSTABLE_SPEED

    def diverges_from(self, reference: Outcome) -> bool:
        wild = max(WILD_FACTOR * reference.top_speed, WILD_SPEED)
        return bool(self.failure) or self.top_speed > wild


def run(model: Any, steps: int, seed: int) -> Outcome:
    """The controls ease toward targets that are drawn from their whole ranges."""
    data, random, outcome = mj.MjData(model), np.random.default_rng(seed), Outcome()
    if model.nkey:
        mj.mj_resetDataKeyframe(model, data, 0)
    low, high = np.where(model.actuator_ctrllimited[:, None], model.actuator_ctrlrange, [-1, 1]).T
    for count in range(math.ceil(steps / STEPS_PER_CONTROL)):
        if count % CONTROLS_PER_TARGET == 0:
            target = random.uniform(low, high)
        data.ctrl += 0.3 * (target - data.ctrl)
        try:
            mj.mj_step(model, data, STEPS_PER_CONTROL)
        except mj.FatalError as error:
            outcome.failure = str(error)
            break
        if warned := [kind for kind, warning in enumerate(data.warning) if warning.number]:
            name = mj.mjtWarning(warned[0]).name
            outcome.failure = f"{name} by step {(count + 1) * STEPS_PER_CONTROL}"
            break
        outcome.top_speed = max(outcome.top_speed, np.abs(data.qvel).max(initial=0))
    return outcome


def divergences(model: Any, settings: list[str], steps: int, seed: int) -> list[str] | None:
    """None if the model is not stable under compat."""
    steps = math.ceil(steps * min(1, SMALL_MODEL / max(model.nv, 1)))
    own_flags = model.opt.enableflags & ~(HARD | SPECULATIVE)
    model.opt.compat, model.opt.enableflags = mj.mjtCompat.mjCOMPAT_4_2, own_flags
    reference = run(model, steps, seed)
    if not reference.is_stable():
        return None
    model.opt.compat = mj.mjtCompat.mjCOMPAT_NONE
    found = []
    for setting in settings:
        model.opt.enableflags = own_flags | SETTINGS[setting]
        outcome = run(model, steps, seed)
        if outcome.diverges_from(reference):
            found.append(f"{setting}: {outcome}, against {reference}")
    return found


def model_files(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        yield from (
            sorted([*path.rglob("*.xml"), *path.rglob("*.urdf")]) if path.is_dir() else [path]
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="models, or folders of them")
    parser.add_argument("--settings", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    parser.add_argument("--steps", type=int, default=400, help="of a small model (%(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="(default: %(default)s)")
    args = parser.parse_args()
    if args.steps < 1 or args.seed < 0:
        parser.error("steps must be positive, and the seed must not be negative")
    if missing := [path for path in args.paths if not path.exists()]:
        parser.error(f"{missing[0]} does not exist")

    mj.set_mju_user_warning(lambda _: None)
    stable = diverged = unstable = unloaded = 0
    for path in model_files(args.paths):
        try:
            model = mj.MjModel.from_xml_path(str(path))
        except ValueError as error:
            unloaded += 1
            if path in args.paths:  # a folder may hold parts of models too
                print(f"{path}: does not load: {str(error).splitlines()[0]}", flush=True)
            continue
        found = divergences(model, args.settings, args.steps, args.seed)
        unstable += found is None
        stable += found is not None
        diverged += bool(found)
        for line in found or []:
            print(f"{path}: {line}", flush=True)
    print(
        f"{diverged} of {stable} stable models diverge; "
        f"{unstable} more are unstable under compat, and {unloaded} files do not load"
    )
    return int(diverged > 0 or stable == 0)


if __name__ == "__main__":
    raise SystemExit(main())
