"""Trains the quadruped to walk at a commanded velocity, with Stable-Baselines3's PPO.

It needs: pip install "supple[gymnasium]" stable-baselines3 matplotlib tqdm rich
"""

import argparse
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import supple
import supple.vector
import supple.viewer
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

TASK = "QuadrupedWalk-v0"


class Adapter(VecEnv):
    """A Gymnasium VectorEnv that resets in the same step, in Stable-Baselines3's form.

    It also keeps each episode's return, and the time that the environments take.
    """

    def __init__(self, envs):
        self.envs = envs
        self.steps, self.seconds, self.episodes = 0, 0.0, []
        self.returns = np.zeros(envs.num_envs)
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self):
        self.returns[:] = 0
        return self.envs.reset(seed=self._seeds)[0]

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        start = time.perf_counter()
        observations, rewards, terminated, truncated, info = self.envs.step(self.actions)
        self.seconds += time.perf_counter() - start
        self.steps += self.num_envs
        self.returns += rewards
        ended, infos = terminated | truncated, [{} for _ in rewards]
        for i in np.flatnonzero(ended):
            infos[i]["terminal_observation"] = info["final_obs"][i]
            infos[i]["TimeLimit.truncated"] = not terminated[i]
            self.episodes.append((self.steps, self.returns[i]))
        self.returns[ended] = 0
        return observations, rewards, ended, infos

    def close(self):
        self.envs.close()

    def get_attr(self, attr_name, indices=None):
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name, value, indices=None):
        setattr(self.envs, attr_name, value)

    def env_method(self, method_name, *arguments, indices=None, **options):
        return [getattr(self.envs, method_name)(*arguments, **options)]

    def env_is_wrapped(self, wrapper_class, indices=None):
        return [False for _ in self._get_indices(indices)]


def train(envs, steps, seed, folder):
    adapter = Adapter(envs)
    normalized = VecNormalize(adapter, gamma=0.97)
    ppo = PPO(
        "MlpPolicy",
        normalized,
        learning_rate=lambda remaining: 1e-4 + 9e-4 * remaining,
        n_steps=16,
        batch_size=4 * envs.num_envs,
        n_epochs=4,
        gamma=0.97,
        gae_lambda=0.9,
        max_grad_norm=1.0,
        policy_kwargs={"net_arch": [128, 64], "activation_fn": torch.nn.ELU, "log_std_init": -1},
        seed=seed,
        device="cpu",
    )
    start, start_cpu = time.perf_counter(), time.process_time()
    ppo.learn(steps, progress_bar=True)
    seconds, cpu = time.perf_counter() - start, time.process_time() - start_cpu
    print(f"{adapter.steps:,} steps took {seconds:.0f} s, and {cpu:.0f} s of this process's CPU.")
    print(f"The environments took {adapter.seconds / seconds:.0%} of the time.")
    save_policy(ppo.policy, normalized, folder / "policy.npz")
    plot(adapter.episodes, folder / "curve.png")
    normalized.close()


def save_policy(policy, normalized, path):
    layers = [*policy.mlp_extractor.policy_net[::2], policy.action_net]
    arrays = {
        f"{name}{i}": getattr(layer, name).detach().numpy()
        for i, layer in enumerate(layers)
        for name in ("weight", "bias")
    }
    statistics = normalized.obs_rms
    deviation = np.sqrt(statistics.var + normalized.epsilon)
    np.savez(path, mean=statistics.mean, deviation=deviation, **arrays)


def load_policy(path):
    """The mean action for each observation, in NumPy alone, as a robot would run it."""
    saved = dict(np.load(path))

    def policy(observations):
        x = np.clip((observations - saved["mean"]) / saved["deviation"], -10, 10)
        for i in range(2):
            x = x @ saved[f"weight{i}"].T + saved[f"bias{i}"]
            x = np.maximum(x, 0) + np.expm1(np.minimum(x, 0))
        return x @ saved["weight2"].T + saved["bias2"]

    return policy


def plot(episodes, path):
    steps, returns = np.reshape(episodes, (-1, 2)).T
    figure, axes = plt.subplots(figsize=(6, 3), layout="constrained")
    axes.plot(steps / 1e6, returns, ".", markersize=2, alpha=0.3)
    axes.set(xlabel="Millions of steps", ylabel="Return of each episode", title=TASK)
    figure.savefig(path)
    print(f"The learning curve is {path}.")


def show(policy):
    envs = supple.vector.make(TASK)
    observations, _ = envs.reset()
    data = envs.batch.get_data(0)
    with supple.viewer.launch_passive(envs.model, data) as window:
        for name, value in envs.task.free_view.items():
            setattr(window.cam, name, value)
        while window.is_running():
            due = time.perf_counter() + envs.dt
            with window.lock():
                observations = envs.step(policy(observations))[0]
                supple.mj_forward(envs.model, envs.batch.get_data(0, data))
            window.sync()
            time.sleep(max(due - time.perf_counter(), 0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=4_000_000, help="0 shows the saved policy")
    parser.add_argument("--envs", type=int, default=256)
    parser.add_argument("--threads", type=int, default=0, help="0 for one on each CPU")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("walk"), help="a folder for the results")
    parser.add_argument("--ray", nargs="?", const="local", metavar="ADDRESS", help="step on Ray")
    parser.add_argument("--no-viewer", action="store_true")
    arguments = parser.parse_args()

    saved_policy = arguments.out / "policy.npz"
    if arguments.steps > 0:
        if saved_policy.exists():
            parser.error(f"{saved_policy} exists: choose another --out, or see it with --steps 0")
        arguments.out.mkdir(parents=True, exist_ok=True)
        torch.set_num_threads(arguments.threads or torch.get_num_threads())
        options = {"precision": "single", "autoreset_mode": "SameStep"}
        if arguments.ray:
            envs = supple.vector.make_on_ray(TASK, arguments.envs, address=arguments.ray, **options)
        else:
            envs = supple.vector.make(TASK, arguments.envs, nthread=arguments.threads, **options)
        train(envs, arguments.steps, arguments.seed, arguments.out)
    if not arguments.no_viewer:
        show(load_policy(saved_policy))
