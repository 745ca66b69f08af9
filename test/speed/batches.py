"""Times batches beside MuJoCo, and prints the tables of "Batches" in docs/performance.md."""

from __future__ import annotations

import argparse
import multiprocessing
import operator
import resource
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import mujoco
import mujoco.rollout
import numpy as np
import supple
import supple.rollout
import supple.vector
from supple.batch import MODEL_FIELDS, Batch

ROOT = Path(__file__).resolve().parents[2]
ASSETS = Path(gymnasium.__file__).parent / "envs/mujoco/assets"
MODELS = {name: ROOT / f"model/{name}/{name}.xml" for name in ("humanoid", "quadruped", "arm")} | {
    f"gymnasium/{name}": ASSETS / f"{name}.xml" for name in ("ant", "half_cheetah", "hopper")
}
PHYSICS = int(mujoco.mjtState.mjSTATE_FULLPHYSICS)
WORLDS, STEPS, HOLD, NOISE, ROUNDS = 256, 50, 5, 0.3, 5
# What MuJoCo Playground's locomotion tasks randomize.
USUAL_FIELDS = (
    "geom_friction",
    "dof_frictionloss",
    "dof_armature",
    "body_ipos",
    "body_mass",
    "qpos0",
)
# Worlds share these: they give shapes, or only serve to draw.
SHARED_PREFIXES = ("bvh_", "hfield_data", "key_", "light_", "mat_", "mesh_", "oct_", "skin_")


def median_times(*jobs: Callable[[], object]) -> list[float]:
    """The jobs take turns, so that a change in the machine's load reaches all alike."""

    def seconds(job: Callable[[], object]) -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    rounds = [[seconds(job) for job in jobs] for _ in range(ROUNDS + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def workload(path: Path, worlds: int = WORLDS) -> tuple[Any, Any]:
    """Starts taken from all over two seconds of flailing, and more noise to follow them."""
    model, random = mujoco.MjModel.from_xml_path(str(path)), np.random.default_rng(0)
    data, start = mujoco.MjData(model), np.empty(mujoco.mj_stateSize(model, PHYSICS))
    mujoco.mj_resetDataKeyframe(model, data, 0 if model.nkey else -1)
    mujoco.mj_getState(model, data, start, PHYSICS)
    center, spread = data.ctrl.copy(), NOISE * np.ptp(model.actuator_ctrlrange, axis=1) / 2

    def controls(count: int, steps: int) -> Any:
        return random.normal(center, spread, (count, steps // HOLD, model.nu)).repeat(HOLD, axis=1)

    paths, _ = mujoco.rollout.rollout(
        model, data, start, controls(16, round(2 / model.opt.timestep))
    )
    return random.choice(paths.reshape(-1, len(start)), worlds), controls(worlds, STEPS)


def roller(engine: Any, path: Path, threads: int = 1) -> Callable[..., Any]:
    model = engine.MjModel.from_xml_path(str(path))
    return partial(engine.rollout.rollout, model, [engine.MjData(model) for _ in range(threads)])


def rollouts() -> None:
    print("| Model | MuJoCo, µs per step | Doubles | Floats | Error of floats in qpos |")
    print("| --- | ---: | ---: | ---: | ---: |")
    ratios = []
    for name, path in MODELS.items():
        work = workload(path)
        jobs = [partial(roller(supple, path), *work, precision=p) for p in ("double", "single")]
        theirs, *ours = median_times(partial(roller(mujoco, path), *work), *jobs)
        ratios.append([theirs / own for own in ours])
        positions = slice(1, 1 + supple.MjModel.from_xml_path(str(path)).nq)
        error = np.median(np.abs(jobs[0]()[0] - jobs[1]()[0])[:, -1, positions].max(axis=1))
        gains = " | ".join(f"{ratio:.1f}x" for ratio in ratios[-1])
        print(f"| {name} | {1e6 * theirs / (WORLDS * STEPS):.1f} | {gains} | {error:.0e} |")
    means = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
    print("| Geometric mean | |", " | ".join(f"{mean:.1f}x" for mean in means), "| |")


def real_fields(model: Any) -> list[str]:
    names = sorted(name for name in MODEL_FIELDS if not name.startswith(SHARED_PREFIXES))
    values = {name: np.asarray(operator.attrgetter(name)(model)) for name in names}
    return [name for name, value in values.items() if value.dtype.kind == "f" and value.size]


def randomize(batch: Batch, model: Any, fields: Iterable[str]) -> None:
    """Scales each number by up to 5%, in slices, which keeps the noise out of the peak memory."""
    random = np.random.default_rng(0)
    for name in fields:
        for values in np.array_split(batch.expand(name), 100):
            scales = random.uniform(0.95, 1.05, values.shape)
            if name == "wrap_prm":  # a side site is stored there as a number
                scales[:, model.wrap_type >= int(supple.mjtWrap.mjWRAP_SPHERE)] = 1
            values *= scales
            if name.endswith("quat") or name == "jnt_axis":
                values /= np.linalg.norm(values, axis=-1, keepdims=True).clip(1e-9)


def player(
    path: Path, work: tuple[Any, Any], varied: bool = False, **settings: Any
) -> Callable[[], None]:
    """Steps as a learner does: it sets the controls, takes a few steps, and reads the sensors."""
    model, (starts, controls) = supple.MjModel.from_xml_path(str(path)), work
    batch = Batch(model, len(starts), **settings)
    if varied:
        randomize(batch, model, real_fields(model))
    batch.bind("sensordata")

    def play() -> None:
        batch.state[:, : starts.shape[1]] = starts
        for control in controls.swapaxes(0, 1)[::HOLD]:
            batch.ctrl = control
            batch.step(nstep=HOLD)

    return play


def randomized(path: Path) -> None:
    work = workload(path)
    for precision in ("double", "single"):
        plain, varied = median_times(
            *(player(path, work, v, nthread=1, precision=precision) for v in (False, True))
        )
        label = f"A step with every real field randomized by 5%, against none, in {precision}"
        print(f"| {label} precision | {varied / plain:.2f}x |")


def peak_mebibytes(path: Path, fields: Sequence[str]) -> float:
    model = supple.MjModel.from_xml_path(str(path))
    batch = Batch(model, 100_000)
    if fields:
        randomize(batch, model, fields)
        batch.set_const()
    batch.bind("sensordata")
    batch.reset(keyframe=0 if model.nkey else -1, stage=0)
    batch.step(nstep=2)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def memory(path: Path) -> None:
    """Each figure is the peak of a whole new process."""
    for label, fields in (("alike", ()), ("with the usual randomization", USUAL_FIELDS)):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            peak = process.submit(peak_mebibytes, path, fields).result()
        print(f"| Peak memory of 100,000 worlds and their sensors, {label} | {peak:.0f} MiB |")


def threads(path: Path) -> None:
    work = workload(path, 8 * WORLDS)
    kinds = {
        "rollout": [partial(roller(supple, path, count), *work) for count in (1, 2)],
        "Batch.step": [player(path, work, nthread=count) for count in (1, 2)],
    }
    for name, jobs in kinds.items():
        one, two = median_times(*jobs)
        print(f"| Two threads against one, in `{name}` of {8 * WORLDS:,} | {one / two:.2f}x |")


def costs(path: Path) -> None:
    print(f"| Worlds of the {path.stem} | Result |\n| --- | ---: |")
    for part in (threads, randomized, memory):
        part(path)


def differences() -> None:
    path = MODELS["humanoid"]
    states, _ = workload(path, 40)

    def linearize(engine: Any, model: Any, data: Any) -> None:
        a, b = np.zeros((2 * model.nv, 2 * model.nv)), np.zeros((2 * model.nv, model.nu))
        for state in states:
            engine.mj_setState(model, data, state, PHYSICS)
            engine.mj_step(model, data)  # for a warm start, as along a trajectory
            engine.mjd_transitionFD(model, data, 1e-6, False, a, b, None, None)

    models = {engine: engine.MjModel.from_xml_path(str(path)) for engine in (mujoco, supple)}
    theirs, ours = median_times(*(partial(linearize, e, m, e.MjData(m)) for e, m in models.items()))
    print(f"`mjd_transitionFD` on the humanoid is {theirs / ours:.1f}x as fast as MuJoCo's.")


def environments() -> None:
    print("| Task | Gymnasium, steps per second | With two processes | Doubles | Floats |")
    print("| --- | ---: | ---: | ---: | ---: |")
    steps = 2560

    def play(envs: Any, actions: Any) -> None:
        for batch in actions.reshape(-1, envs.num_envs, actions.shape[1]):
            envs.step(batch)

    for name in ("Ant-v5", "HalfCheetah-v5", "Hopper-v5", "Walker2d-v5", "Humanoid-v5"):
        kinds = [gymnasium.make_vec(name, 16, "sync"), gymnasium.make_vec(name, 2, "async")]
        kinds += [
            supple.vector.make(name, WORLDS, nthread=1, precision=p) for p in ("double", "single")
        ]
        space = gymnasium.vector.utils.batch_space(kinds[0].single_action_space, steps)
        space.seed(0)
        for envs in kinds:
            envs.reset(seed=0)
            for _ in range(50):  # until the episodes are out of step
                envs.step(envs.action_space.sample())
        theirs, *others = median_times(*(partial(play, envs, space.sample()) for envs in kinds))
        gains = " | ".join(f"{theirs / own:.1f}x" for own in others)
        print(f"| {name} | {steps / theirs:,.0f} | {gains} |")
        for envs in kinds:
            envs.close()


if __name__ == "__main__":
    parts: dict[str, Callable[[], None]] = {
        "rollouts": rollouts,
        "costs": lambda: costs(arguments.model),
        "differences": differences,
        "environments": environments,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--model", type=Path, default=MODELS["quadruped"], help="for the costs")
    arguments = parser.parse_args()
    for chosen in arguments.only or parts:
        parts[chosen]()
        print(flush=True)
