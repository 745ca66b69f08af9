"""A task of one's own, here and on Ray."""

import re
from dataclasses import dataclass

import gymnasium
import numpy as np
import pytest
import ray
import supple
import supple.vector
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode


def define_slider():
    """Ray sends a local class whole, as it does one of a script."""

    @dataclass
    class Slider(supple.vector.Task):
        """An action of 0, 1 or 2 is a speed of -1, 0 or 1 m/s."""

        width: float = 0.25  # also an option for rendering
        max_episode_steps = 6

        def make_model(self):
            return supple.MjModel.from_xml_string("""<mujoco><option timestep=".1"/><worldbody>
                <body><joint type="slide" axis="1 0 0"/><geom size=".1"/></body>
                </worldbody></mujoco>""")

        def setup(self):
            self.noise = np.zeros(self.batch.nsim, np.float32)

        def action_space(self):
            return gymnasium.spaces.Discrete(3)

        def reset(self, ids):
            self.batch.qpos[ids] = self.random[ids].uniform(-0.2, 0.2, 1)

        def act(self, actions):
            self.batch.qvel[:, 0] = actions - 1

        def update(self, ids):
            self.noise[ids] = self.random[ids].normal()

        def observe(self):
            steps = self.elapsed.astype(np.uint8)
            return {"place": self.batch.qpos, "noise": self.noise, "steps": steps}

        def reward(self):
            return {"speed": self.batch.qvel[:, 0], "alive": np.ones(self.batch.nsim)}

        def terminated(self):
            return abs(self.batch.qpos[:, 0]) > self.width

        def info(self):
            return {"is_right": self.batch.qpos[:, 0] > 0}

    return Slider


Slider = define_slider()
ACTIONS = np.random.default_rng(0).integers(3, size=(20, 5))


def play(envs, actions, seed=0):
    return [envs.reset(seed=seed), *map(envs.step, actions)]


def arrays_of(result):
    """Of a step or a reset, without its info."""
    seen, *others, _ = result
    return [*(seen.values() if isinstance(seen, dict) else [seen]), *others]


def test_the_example_of_the_manual_holds(root):
    example = re.findall(r"```python\n(.*?)```", (root / "docs/tasks.md").read_text(), re.S)
    names = {}
    exec(next(text for text in example if "class " in text), names)
    assert names["rewards"].shape == (256,) and names["observations"].std(axis=0).min() > 0
    assert len(np.unique(names["envs"].batch.expanded("dof_damping"))) == 256


def test_an_episode_follows_the_task():
    envs = supple.vector.make(Slider, 2, width=0.5)
    (first, _), *steps = play(envs, [[1, 2]] * 7)
    start = [np.random.default_rng(seed).uniform(-0.2, 0.2) for seed in (0, 1)]
    assert first["place"][:, 0].tolist() == start  # so it is no live array
    seen, rewards, terminated, truncated, infos = zip(*steps, strict=True)
    assert all(observation in envs.observation_space for observation in seen)
    assert envs.single_observation_space["steps"] == gymnasium.spaces.Box(0, 255, (), np.uint8)
    assert np.transpose(rewards).tolist() == [[1, 1, 1, 1, 1, 1, 0], [2, 2, 2, 2, 2, 0, 2]]
    assert np.argwhere(terminated).tolist() == [[4, 1]]
    assert np.argwhere(truncated).tolist() == [[5, 0]]
    assert infos[0]["speed"].tolist() == [0, 1] and infos[0]["is_right"].dtype == bool
    assert infos[5]["_speed"].tolist() == [True, False]


def test_a_reset_in_the_same_step_keeps_the_last_observation():
    envs = supple.vector.make(Slider, 2, width=0.5, autoreset_mode="SameStep")
    seen, *_, info = play(envs, [[1, 2]] * 5)[-1]
    assert seen["steps"].tolist() == [5, 0] and info["final_obs"][0] is None
    assert info["final_obs"][1]["steps"] == 5 and info["final_obs"][1]["place"] > 0.5
    assert info["final_info"]["speed"].tolist() == [0, 1]


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("task", [Slider, "QuadrupedWalk", "ArmPick"])
def test_a_world_does_not_depend_on_the_others(task, mode):
    options = {"autoreset_mode": mode, "max_episode_steps": 7}
    options |= {"push_interval": 0.05} if task == "QuadrupedWalk" else {}
    all_five, last = (supple.vector.make(task, count, **options) for count in (5, 1))
    all_five.action_space.seed(0)
    actions = np.array([all_five.action_space.sample() for _ in range(20)])
    among, alone = play(all_five, actions), play(last, actions[:, 4:], seed=4)
    for first, second in zip(among, alone, strict=True):
        for rows, row in zip(arrays_of(first), arrays_of(second), strict=True):
            np.testing.assert_allclose(rows[4], row[0], atol=1e-9)


def test_a_world_that_diverges_is_terminated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # for the log of warnings
    envs = supple.vector.make("HalfCheetah", 2)
    envs.reset(seed=0)
    for _ in range(2):
        envs.batch.qvel[1] = 1e12
        _, rewards, terminated, *_ = envs.step(np.ones((2, 6)))
        assert terminated.tolist() == [False, True] and rewards[0] != 0 and rewards[1] == 0
        assert not any(envs.step(np.ones((2, 6)))[2].any() for _ in range(2))


def test_a_task_can_be_registered(monkeypatch):
    monkeypatch.setattr(gymnasium.envs.registration, "registry", {})
    supple.vector.register("Slider-v0", Slider, width=3)
    envs = gymnasium.make_vec("Slider-v0", 4, max_episode_steps=2)
    assert (envs.task, envs.num_envs, envs.max_episode_steps) == (Slider(3), 4, 2)
    assert gymnasium.make_vec("Slider-v0").max_episode_steps == 6


def test_a_draw_is_that_of_each_worlds_generator():
    random = supple.tasks.Generators(map(np.random.default_rng, range(4)))[[3, 1]]
    own = [np.random.default_rng(seed) for seed in (3, 1)]
    assert random.uniform([0, 5], 7).tolist() == [list(g.uniform([0, 5], 7)) for g in own]
    assert random.normal(1, 2, (3, 2)).tolist() == [g.normal(1, 2, (3, 2)).tolist() for g in own]
    assert random[[]].uniform(shape=3).shape == (0, 3)


@pytest.mark.parametrize(
    ("method", "result", "message"),
    [
        ("reward", np.zeros((2, 1)), r"the reward must have shape \(2,\), got \(2, 1\)"),
        ("reward", {"alive": 1.0}, "the reward 'alive' must have shape"),
        ("terminated", False, r"terminated\(\) must have shape"),
        ("observe", np.zeros((3, 2)), "the observation must have a row for each of 2 worlds"),
        ("info", {"level": 3}, "the info 'level' must have a row"),
    ],
)
def test_a_result_of_the_wrong_shape_is_named(method, result, message):
    wrong = type("Wrong", (Slider,), {method: lambda self: result})
    with pytest.raises(ValueError, match=message):
        play(supple.vector.make(wrong, 2), [[0, 0]])


def test_misuse_is_named():
    with pytest.raises(TypeError, match="subclass of Task"):
        supple.vector.make(Slider())
    with pytest.raises(ValueError, match="runs other environments"):
        supple.vector.TaskEnv(supple.vector.make(Slider).task, 1)
    with pytest.raises(ValueError, match="frame_skip"):
        supple.vector.make("Ant", frame_skip=0)
    with pytest.raises(ValueError, match="cannot share 2 environments among 3"):
        supple.vector.make_on_ray(Slider, 2, shards=3)
    with pytest.raises(TypeError, match="widht"):
        supple.vector.make_on_ray(Slider, 2, widht=3)


def test_on_ray_the_episodes_are_the_same():
    try:
        sharded = supple.vector.make_on_ray(Slider, 5, shards=2, autoreset_mode="SameStep")
        local = supple.vector.make(Slider, 5, autoreset_mode="SameStep")
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
        assert sharded.observation_space == local.observation_space
        assert data_equivalence(tuple(play(sharded, ACTIONS)), tuple(play(local, ACTIONS)), True)
        only_last = {"reset_mask": np.arange(5) == 4}
        assert data_equivalence(sharded.reset(options=only_last), local.reset(options=only_last))
        sharded.close()
        with pytest.raises(RuntimeError, match="closed"):
            sharded.reset()
    finally:
        ray.shutdown()
