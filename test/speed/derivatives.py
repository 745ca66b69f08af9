"""Prints the tables of "Derivatives" in docs/performance.md. It needs Pinocchio: pip install pin"""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import pinocchio
import supple
from batches import MODELS, PHYSICS, median_times
from supple import rollout
from supple.gradient import gradient

STATES, WORLDS, STEPS = 20, 256, 100


def wander(model: Any, count: int) -> np.ndarray:
    """States from all over two seconds of random controls."""
    data, random, states = supple.MjData(model), np.random.default_rng(0), []
    if model.nkey:
        supple.mj_resetDataKeyframe(model, data, 0)
    rest = data.ctrl.copy()
    for _ in range(count):
        data.ctrl = rest + random.uniform(-0.3, 0.3, model.nu)
        supple.mj_step(model, data, max(round(2 / model.opt.timestep / count), 1))
        states.append(np.empty(supple.mj_stateSize(model, PHYSICS)))
        supple.mj_getState(model, data, states[-1], PHYSICS)
    return np.array(states)


def linearizer(
    engine: Any, path: Path, states: np.ndarray, exact: bool, contacts: bool = True
) -> Any:
    model = engine.MjModel.from_xml_path(str(path))
    model.opt.integrator = engine.mjtIntegrator.mjINT_IMPLICITFAST if contacts else 0
    if not contacts:
        model.opt.disableflags |= int(engine.mjtDisableBit.mjDSBL_CONSTRAINT)
        model.opt.disableflags |= int(engine.mjtDisableBit.mjDSBL_EULERDAMP)
    data, size = engine.MjData(model), 2 * model.nv + model.na
    outputs = (np.empty((size, size)), np.empty((size, model.nu)), None, None)

    def job() -> None:
        for state in states:
            engine.mj_setState(model, data, state, PHYSICS)
            if exact:
                engine.mjd_transition(model, data, *outputs)
            else:
                engine.mjd_transitionFD(model, data, 1e-6, False, *outputs)

    return job


def recursion(model: Any) -> Any:
    """Pinocchio's derivatives, on the model's own tree."""
    tree, joints = pinocchio.Model(), [0]
    for body in range(1, model.nbody):
        joint = joints[model.body_parentid[body]]
        for j in model.body_jntadr[body] + np.arange(model.body_jntnum[body]):
            kinds = [
                pinocchio.JointModelFreeFlyer(),
                pinocchio.JointModelSpherical(),
                pinocchio.JointModelPrismaticUnaligned(model.jnt_axis[j]),
                pinocchio.JointModelRevoluteUnaligned(model.jnt_axis[j]),
            ]
            place = pinocchio.SE3(np.eye(3), model.body_pos[body])
            joint = tree.addJoint(joint, kinds[model.jnt_type[j]], place, str(j))
        inertia = pinocchio.Inertia(
            model.body_mass[body], model.body_ipos[body], np.diag(model.body_inertia[body])
        )
        tree.appendBodyToJoint(joint, inertia, pinocchio.SE3.Identity())
        joints.append(joint)
    work, pose, rates = tree.createData(), pinocchio.neutral(tree), np.ones(tree.nv)
    return lambda: [
        pinocchio.computeABADerivatives(tree, work, pose, rates, rates) for _ in range(STATES)
    ]


def time_transitions() -> None:
    print(
        "| Model | Dofs | `mjd_transition`, µs | Against MuJoCo's differences | "
        "With no constraints, µs | Pinocchio, µs |\n| --- | ---: | ---: | ---: | ---: | ---: |"
    )
    for name in ("humanoid", "quadruped", "arm", "gymnasium/ant"):
        model = supple.MjModel.from_xml_path(str(MODELS[name]))
        make = partial(linearizer, path=MODELS[name], states=wander(model, STATES))
        jobs = (
            make(supple, exact=True),
            make(mujoco, exact=False),
            make(supple, exact=True, contacts=False),
        )
        ours, theirs, smooth, recursive = (
            1e6 / STATES * np.array(median_times(*jobs, recursion(model)))
        )
        cells = f"{ours:.0f} | {theirs / ours:.1f}x | {smooth:.0f} | {recursive:.1f}"
        print(f"| {name} | {model.nv} | {cells} |")


def time_gradients() -> None:
    model = supple.MjModel.from_xml_path(str(MODELS["humanoid"]))
    controls = np.random.default_rng(0).uniform(-0.3, 0.3, (WORLDS, STEPS // 5, model.nu))
    arguments = (model, supple.MjData(model), wander(model, WORLDS), controls.repeat(5, axis=1))
    backward = partial(gradient, *arguments, by_state=rollout.rollout(*arguments)[0])
    fields = [
        "body_mass",
        "body_inertia",
        "geom_friction",
        "dof_damping",
        "actuator_gear",
        "geom_size",
    ]
    forward, plain, full = median_times(
        partial(rollout.rollout, *arguments), backward, partial(backward, fields=fields)
    )
    count = sum(getattr(model, name).size for name in fields)
    print("\n| Gradient by | Rollouts |\n| --- | ---: |")
    print(f"| The first state and the controls | {plain / forward:.1f} |")
    print(f"| Those, and {count} numbers of the model | {full / forward:.1f} |")


if __name__ == "__main__":
    time_transitions()
    time_gradients()
