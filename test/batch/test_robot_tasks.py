"""The tasks of our quadruped and our arm."""

import gymnasium
import numpy as np
import pytest
import supple
import supple.vector
from on_mujoco import make_on_mujoco
from supple.tasks import ArmPick, QuadrupedWalk

CALM = {"noise_scale": 0, "push_speed": 0}
SCAN, COMMAND = slice(33, 51), slice(51, 54)


# The contacts of a height field differ from MuJoCo's, so rough ground is compared until they begin.
@pytest.mark.parametrize(
    ("task", "options", "steps"),
    [(QuadrupedWalk, {"roughness": 0}, 20), (QuadrupedWalk, {}, 1), (ArmPick, {}, 20)],
)
def test_mujoco_gives_the_same_episodes(task, options, steps, monkeypatch):
    monkeypatch.setenv("SUPPLE_COMPAT", "4.2")

    class Converged(task):
        def make_spec(self):
            spec = super().make_spec()
            spec.option.tolerance = 1e-14
            return spec

    ours, theirs = (make(Converged, 3, **options) for make in (supple.vector.make, make_on_mujoco))
    assert ours.batch.nlane > 1
    np.testing.assert_allclose(ours.reset(seed=0)[0], theirs.reset(seed=0)[0], atol=1e-4)
    ours.action_space.seed(0)
    for _ in range(steps):
        actions = 0.2 * ours.action_space.sample()
        for own, other in zip(ours.step(actions)[:4], theirs.step(actions)[:4], strict=True):
            np.testing.assert_allclose(own, other, atol=1e-4)


def test_the_scan_turns_with_the_trunk_and_sees_only_the_ground():
    envs = supple.vector.make("QuadrupedWalk", 4, **CALM)
    seen, _ = envs.reset(seed=0)
    ground = envs.model.geom_type.tolist().index(supple.mjtGeom.mjGEOM_HFIELD)
    for world, heights in enumerate(seen[:, SCAN].reshape(-1, 6, 3)):
        data = envs.batch.get_data(world)
        supple.mj_forward(envs.model, data)
        trunk = data.body("trunk")
        for height, offset in [(heights[2, 1], [0, 0, 0]), (heights[5, 2], [0.45, 0.15, 0])]:
            start = trunk.xpos + trunk.xmat.reshape(3, 3) @ offset
            exact = supple.mj_rayHfield(envs.model, data, ground, start, np.array([0.0, 0, -1]))
            assert height == pytest.approx(exact, abs=1e-6)
    assert np.ptp(seen[:, SCAN], axis=1).min() > 0.02


def test_an_action_reaches_the_servos_after_each_worlds_delay():
    def forces(action):
        envs = supple.vector.make("QuadrupedWalk", 8, frame_skip=1, **CALM)
        envs.reset(seed=0)
        history = []
        for _ in range(6):
            envs.step(np.full((8, 12), action))
            history.append(envs.batch.actuator_force.copy())
        return np.array(history), envs.batch.expanded("actuator_delay")[:, 0]

    (still, delays), (moved, _) = forces(0), forces(1)
    first_change = (still != moved).any(axis=2).argmax(axis=0)
    assert first_change.tolist() == np.ceil(delays / 0.005).tolist()
    assert len(set(first_change)) > 2
    assert abs(still).max() < 10  # a target of zero, from before the episode, would give over 60


def test_pushes_come_at_their_interval():
    envs = supple.vector.make("QuadrupedWalk", 32, roughness=0, push_interval=0.2, frame_skip=1)
    envs.model.opt.gravity = 0
    envs.reset(seed=0)
    envs.batch.qpos[:, 2] = 1
    speeds = []
    for _ in range(200):
        envs.step(np.zeros((32, 12)))
        speeds.append(envs.batch.subtree_linvel[:, 1, :2].copy())
    jumps = abs(np.diff(speeds, axis=0)).max(axis=2)
    assert jumps.max() < 0.51 and (jumps > 0.02).sum() / 32 == pytest.approx(5, abs=1)


def test_the_quadruped_is_paid_to_follow_its_command_and_ends_when_it_falls():
    envs = gymnasium.make_vec("supple/QuadrupedWalk-v0", 3, roughness=0, **CALM)
    envs.reset(seed=0)
    assert len(set(envs.batch.expanded("body_subtreemass")[:, 0])) == 3
    envs.task.command[:] = [[0, 0, 0], [1, 0, 0], [0, 0, 0]]
    for _ in range(40):
        seen, rewards, terminated, _, info = envs.step(np.zeros((3, 12)))
        assert not terminated.any()
    assert seen[1, COMMAND].tolist() == [1, 0, 0]
    assert info["velocity_error"] == pytest.approx([0, 1, 0], abs=0.05)
    assert rewards[0] - rewards[1] == pytest.approx(2 * envs.dt, rel=0.1)
    envs.batch.qpos[2, 2:7] = [0.5, 0, 1, 0, 0]
    assert envs.step(np.zeros((3, 12)))[2].tolist() == [False, False, True]


def pick(envs, seen, step):
    """Goes over the cube with the hand square to it, descends, grips and lifts."""
    grasp, way, cube = seen[:, 23:26], seen[:, 26:29].copy(), seen[:, 29:].reshape(-1, 3, 3)
    way[:, 2] = 0.25 - grasp[:, 2] if step >= 70 else way[:, 2] + 0.08 * (step < 30)
    hand = envs.model.body("hand").id
    goal = cube @ np.diag([-1, 1, -1])
    axes = envs.batch.xmat[:, hand].reshape(-1, 3, 3)
    turn = np.cross(axes, goal, axis=1).sum(axis=2) / 2 * (step < 60)
    jacobian = np.hstack(envs.batch.jac(hand, grasp))[..., :6]
    speeds = np.linalg.solve(jacobian, 5 * np.hstack([way, turn])[..., None])[..., 0]
    speeds /= np.maximum(abs(speeds).max(axis=1, keepdims=True), 1)
    return np.column_stack([speeds, np.full(len(seen), 1 if step < 60 else -1)])


def test_a_script_picks_up_every_cube():
    envs = gymnasium.make_vec("supple/ArmPick-v0", 16)
    seen, _ = envs.reset(seed=0)
    rewards, successes = [], []
    for step in range(150):
        seen, reward, terminated, truncated, info = envs.step(pick(envs, seen, step))
        rewards.append(reward)
        successes.append(info["is_success"])
    assert truncated.all() and not terminated.any()
    assert not np.any(successes[:70]) and np.all(successes[120:])
    assert (rewards[0] < rewards[60]).all() and (4 * rewards[60] < rewards[-1]).all()


def test_the_arm_sees_the_cube_in_its_pixels():
    envs = supple.vector.make("ArmPick", 6, pixels=True, image_size=48)
    envs.reset(seed=0)
    seen = envs.step(np.zeros((6, 7)))[0]
    assert seen in envs.observation_space and seen["state"].shape == (6, 26)
    for camera in ("front", "hand"):
        assert envs.single_observation_space[camera] == gymnasium.spaces.Box(
            0, 255, (48, 48, 3), np.uint8
        )
        # Only the cube is much more red than blue.
        cube = seen[camera][..., 0] > 1.2 * seen[camera][..., 2] + 10
        assert cube.any(axis=(1, 2)).all()
        columns = (cube * np.arange(48)).sum(axis=(1, 2)) / cube.sum(axis=(1, 2))
        if camera == "front":
            assert np.corrcoef(columns, envs.batch.qpos[:, 9])[0, 1] > 0.95
