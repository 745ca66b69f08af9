"""Times a step with the guards, and with the flags hard and speculative, against one without."""

from __future__ import annotations

import argparse
import importlib
import statistics
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

mj: Any = importlib.import_module("supple")
MODELS = Path(__file__).resolve().parents[2] / "model"
HOLDS, STEPS_PER_HOLD = 150, 10


@dataclass
class Motion:
    """From the first keyframe, the controls go to their targets, and then wander."""

    name: str
    model: str
    noise: float  # of half a control's range
    targets: list[tuple[int, float]] = field(default_factory=list)

    def seconds(self, m: Any, compat: int, flags: int) -> float:
        m.opt.compat = compat
        m.opt.enableflags = flags
        d = mj.MjData(m)
        mj.mj_resetDataKeyframe(m, d, 0)
        for control, target in self.targets:
            for value in np.linspace(d.ctrl[control], target, 300):
                d.ctrl[control] = value
                mj.mj_step(m, d)
        center, spread = d.ctrl.copy(), self.noise * np.ptp(m.actuator_ctrlrange, axis=1) / 2
        random, wander, elapsed = np.random.default_rng(0), np.zeros(m.nu), 0.0
        for _ in range(HOLDS):
            wander = 0.8 * wander + 0.6 * random.normal(size=m.nu)
            d.ctrl[:] = center + spread * wander
            start = time.perf_counter()
            mj.mj_step(m, d, STEPS_PER_HOLD)
            elapsed += time.perf_counter() - start
        if any(warning.number for warning in d.warning):
            raise SystemExit(f"{self.name}: the simulation warned, so its time means nothing")
        return elapsed


MOTIONS = [
    Motion("Quadruped, standing", "quadruped/quadruped.xml", 0.01),
    Motion("Quadruped, scrambling", "quadruped/quadruped.xml", 0.1),
    Motion("Arm, gripper open", "arm/arm.xml", 0.01),
    Motion("Arm, carrying its block", "arm/arm.xml", 0.01, [(6, 0), (1, 0.5)]),
    Motion("Humanoid, thrashing on the floor", "humanoid/humanoid.xml", 0.3),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15, help="(default: %(default)s)")
    rounds = parser.parse_args().rounds
    if rounds < 1:
        parser.error("rounds must be positive")
    compat, bits = mj.mjtCompat, mj.mjtEnableBit
    settings = [(int(compat.mjCOMPAT_4_2), 0)] + [
        (int(compat.mjCOMPAT_NONE), int(flag))
        for flag in (0, bits.mjENBL_HARD, bits.mjENBL_SPECULATIVE)
    ]
    print("| Motion | Guards | `hard` | `speculative` |\n| --- | ---: | ---: | ---: |")
    for motion in MOTIONS:
        m = mj.MjModel.from_xml_path(str(MODELS / motion.model))
        times = [[motion.seconds(m, *setting) for setting in settings] for _ in range(rounds)]
        ratios = [
            statistics.median(row[own] / row[plain] for row in times)
            for own, plain in ((1, 0), (2, 1), (3, 1))
        ]
        print(f"| {motion.name} |", " | ".join(f"{ratio:.2f}x" for ratio in ratios), "|")


if __name__ == "__main__":
    main()
