"""supple.vector against Gymnasium's own environments on MuJoCo."""

import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import supple.vector
from gymnasium.vector import AutoresetMode

WORLDS = 3


@pytest.fixture(autouse=True)
def formulas_of_mujoco(monkeypatch):
    monkeypatch.setenv("SUPPLE_COMPAT", "4.2")


def assert_same(ours, theirs, name=""):
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys()
        for key in theirs:
            assert_same(ours[key], theirs[key], key)
    elif isinstance(theirs, tuple) or theirs.dtype == object:
        for own, other in zip(ours, theirs, strict=True):
            assert own is None if other is None else assert_same(own, other, name) is None
    else:
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-4, err_msg=name)


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("Ant-v5", AutoresetMode.NEXT_STEP, {}),
        ("Ant-v5", AutoresetMode.SAME_STEP, {"include_cfrc_ext_in_observation": False}),
        ("HalfCheetah-v5", AutoresetMode.NEXT_STEP, {"ctrl_cost_weight": 0.3}),
        ("Hopper-v5", AutoresetMode.NEXT_STEP, {}),
        (
            "Hopper-v5",
            AutoresetMode.SAME_STEP,
            {"exclude_current_positions_from_observation": False},
        ),
        ("Walker2d-v5", AutoresetMode.NEXT_STEP, {}),
        ("Humanoid-v5", AutoresetMode.NEXT_STEP, {}),
        ("HumanoidStandup-v5", AutoresetMode.NEXT_STEP, {}),
        ("HumanoidStandup-v5", AutoresetMode.SAME_STEP, {"include_cvel_in_observation": False}),
        ("InvertedDoublePendulum-v5", AutoresetMode.NEXT_STEP, {}),
        ("InvertedPendulum-v5", AutoresetMode.NEXT_STEP, {}),
        ("InvertedPendulum-v5", AutoresetMode.SAME_STEP, {"reset_noise_scale": 0.1}),
        ("Pusher-v5", AutoresetMode.NEXT_STEP, {}),
        ("Reacher-v5", AutoresetMode.NEXT_STEP, {}),
        ("Reacher-v5", AutoresetMode.SAME_STEP, {"reward_dist_weight": 2}),
        ("Swimmer-v5", AutoresetMode.NEXT_STEP, {}),
    ],
)
def test_episodes_are_gymnasiums(name, mode, options):
    ours = supple.vector.make(name, WORLDS, max_episode_steps=22, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec(
        name, WORLDS, "sync", {"autoreset_mode": mode}, max_episode_steps=22, **options
    )
    for env in theirs.envs:  # the Humanoid's PGS stops well short of the optimum
        env.unwrapped.model.opt.solver, env.unwrapped.model.opt.tolerance = 2, 1e-12
    assert ours.batch.nlane > 1
    assert (ours.action_space, ours.observation_space) == (
        theirs.action_space,
        theirs.observation_space,
    )

    assert_same(ours.reset(seed=5), theirs.reset(seed=5))
    theirs.action_space.seed(0)
    ended = 0
    for _ in range(30):
        actions = theirs.action_space.sample()
        result = ours.step(actions)
        assert_same(result, theirs.step(actions))
        ended += np.sum(result[2] | result[3])
    assert ended >= WORLDS


def v5_of_gymnasium():
    return [
        name
        for name, spec in gymnasium.registry.items()
        if spec.version == 5 and str(spec.entry_point).startswith("gymnasium.envs.mujoco")
    ]


def test_all_eleven_are_registered_with_gymnasiums_limits_and_first_states(subtests):
    assert len(v5_of_gymnasium()) == 11
    for name in v5_of_gymnasium():
        with subtests.test(name):
            ours, theirs = gymnasium.make_vec(f"supple/{name}", 2), gymnasium.make_vec(name, 2)
            assert isinstance(ours, supple.vector.TaskEnv)
            assert ours.max_episode_steps == gymnasium.spec(name).max_episode_steps
            assert ours.metadata == theirs.metadata
            assert_same(ours.reset(seed=1), theirs.reset(seed=1))
            for _ in range(10):  # some draws of a target are rejected
                assert_same(ours.reset(), theirs.reset())


def test_make_vec_imports_the_tasks_and_passes_options():
    script = """if True:
        import gymnasium
        envs = gymnasium.make_vec("supple.vector:supple/Ant-v5", 3, frame_skip=2, nthread=1)
        print(envs.num_envs, envs.dt, gymnasium.make_vec(envs.spec).dt)"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [
        b"3",
        b"0.02",
        b"0.02",
    ]


def test_resets_can_be_left_to_the_caller():
    envs = supple.vector.make("Hopper", 2, max_episode_steps=1, autoreset_mode="Disabled")
    envs.reset(seed=0)
    actions = np.zeros((2, 3))
    last = envs.step(actions)[0]
    with pytest.raises(RuntimeError, match="reset_mask"):
        envs.step(actions)
    observations, info = envs.reset(options={"reset_mask": np.array([False, True])})
    assert (observations == last).all(axis=1).tolist() == [True, False]
    assert info["_x_position"].tolist() == [False, True]


def test_gymnasiums_wrappers_work():
    envs = supple.vector.make("Walker2d", 2, max_episode_steps=3, precision="single")
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    envs.reset(seed=0)
    infos = [envs.step(np.zeros((2, 6)))[4] for _ in range(3)]
    assert infos[-1]["episode"]["l"].tolist() == [3, 3]


def test_edits_of_the_model_take_effect_as_in_gymnasium():
    ours, theirs = supple.vector.make("Hopper-v5", 2), gymnasium.make_vec("Hopper-v5", 2, "sync")
    assert_same(ours.reset(seed=0), theirs.reset(seed=0))
    actions = np.ones((2, 3))
    assert_same(ours.step(actions), theirs.step(actions))
    for model in [ours.model] + [env.unwrapped.model for env in theirs.envs]:
        model.body_mass[:] *= 3
        model.joint("leg_joint").damping = 5
        model.opt.timestep, model.opt.gravity[0] = 0.003, 2
    for _ in range(3):
        assert_same(ours.step(actions), theirs.step(actions))
    assert ours.dt == 0.012 and ours.batch.nlane > 1


def test_an_edit_of_the_model_keeps_what_was_randomized_elsewhere():
    envs = supple.vector.make("Hopper", 2)
    masses = envs.batch.expand("body_mass")
    masses[:, 1] = [4, 5]
    envs.model.body_mass[2] = 7
    envs.reset()
    assert masses[:, 1:3].tolist() == [[4, 7], [5, 7]]
    with pytest.raises(ValueError, match="read-only"):
        envs.model.mesh_vert[:] = 0


@pytest.mark.parametrize(("given", "ends"), [(None, [1000]), (-1, []), (600, [600])])
def test_the_limit_on_an_episode(given, ends):
    envs = supple.vector.make("HalfCheetah", max_episode_steps=given)
    envs.reset(seed=0)
    assert [t for t in range(1, 1002) if envs.step(np.zeros((1, 6)))[3][0]] == ends


def test_the_spec_makes_the_same_environments():
    envs = supple.vector.make("Ant", 2, max_episode_steps=7, ctrl_cost_weight=0.2)
    assert (envs.spec.id, envs.spec.max_episode_steps) == ("Ant-v5", 7)
    assert envs.metadata == gymnasium.make_vec("Ant-v5", 1, "sync").metadata
    again = gymnasium.make_vec(gymnasium.envs.registration.EnvSpec.from_json(envs.spec.to_json()))
    assert (again.num_envs, again.max_episode_steps, again.task) == (2, 7, envs.task)


@pytest.mark.parametrize("camera", [{}, {"camera_name": "track"}])
def test_frames_are_gymnasiums(camera, monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", "egl")
    options = {"render_mode": "rgbd_tuple", "width": 96, "height": 64, **camera}
    frames = []
    for envs in (
        supple.vector.make("Hopper-v5", 2, reset_noise_scale=0.2, **options),
        gymnasium.make_vec("Hopper-v5", 2, "sync", reset_noise_scale=0.2, **options),
    ):
        envs.reset(seed=0)
        assert envs.render_mode == "rgbd_tuple"
        frames.append(envs.render())
        envs.close()
    assert (frames[0][0][0] != frames[0][1][0]).any()
    for (rgb, depth), (their_rgb, their_depth) in zip(*frames, strict=True):
        assert abs(rgb.astype(int) - their_rgb).mean() < 2
        # Gymnasium samples the depth beside a pixel's center. Stored depths crowd just below 1.
        np.testing.assert_allclose(1 - depth[-8:, :30], 1 - their_depth[-8:, :30], rtol=0.05)


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="choose from Ant"):
        supple.vector.make("Swimmer-v4")
    with pytest.raises(TypeError, match="healthy_reward"):
        supple.vector.make("HalfCheetah", healthy_reward=1)
    with pytest.raises(ValueError, match="render_mode"):
        supple.vector.make("Hopper", render_mode="ansi")
    with pytest.raises(ValueError, match="max_episode_steps"):
        supple.vector.make("Hopper", max_episode_steps=0)
    with pytest.raises(ValueError, match="actions must have shape"):
        supple.vector.make("Hopper", 2).step(np.zeros(3))
