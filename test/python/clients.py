"""Libraries written for MuJoCo, used as they are. test_clients.py runs this with supple.run."""

import gymnasium
import mink
import mujoco
import numpy as np
import pytest
from dm_control import mjcf, suite

ARM = """<mujoco><worldbody>
  <geom name="post" size="0.08" pos="0.45 0.2 0"/>
  <body><joint/><geom type="capsule" fromto="0 0 0 0.3 0 0" size="0.02"/>
    <body name="fore" pos="0.3 0 0"><joint/>
      <geom name="fore" type="capsule" fromto="0 0 0 0.3 0 0" size="0.02"/>
      <site name="tip" pos="0.3 0 0"/>
    </body>
  </body>
  <body pos="0.6 -0.3 0"><joint/><geom size="0.02"/><site name="rocker" pos="0 0.3 0"/></body>
</worldbody><equality><connect site1="tip" site2="rocker"/></equality></mujoco>"""


def test_it_is_supple():
    assert mujoco.SUPPLE_VERSION


@pytest.mark.parametrize("name", ["Ant-v5", "Humanoid-v5", "Pusher-v5", "Swimmer-v4"])
def test_gymnasium_steps(name):
    with gymnasium.make(name) as environment:
        first, _ = environment.reset(seed=0)
        for _ in range(5):
            observation, *_ = environment.step(np.full(environment.action_space.shape, 0.3, "f"))
        assert np.isfinite(observation).all() and (observation != first).any()
        assert (environment.reset(seed=0)[0] == first).all()


def test_gymnasium_renders():
    with gymnasium.make("Hopper-v5", render_mode="rgbd_tuple", width=48, height=48) as environment:
        environment.reset(seed=0)
        color, depth = environment.render()
    assert color.std() > 10 and depth.min() < depth.max()


@pytest.mark.parametrize(
    "task", ["cartpole balance", "finger spin", "manipulator bring_ball", "quadruped fetch"]
)
def test_the_control_suite_steps(task):
    environment = suite.load(*task.split(), task_kwargs={"random": 0})
    environment.reset()
    for _ in range(5):
        step = environment.step(environment.action_spec().maximum / 2)
    assert 0 <= step.reward <= 1
    assert environment.physics.time() == pytest.approx(5 * environment.control_timestep())


def test_pymjcf_binds_and_renders():
    root = mjcf.RootElement()
    ball = root.worldbody.add("body", name="ball")
    ball.add("freejoint")
    geom = ball.add("geom", size=[0.1])
    physics = mjcf.Physics.from_mjcf_model(root)
    physics.bind(geom).rgba = [1, 0, 0, 1]
    red, green, _ = physics.render(32, 32)[16, 16]
    assert red > 100 > green
    physics.step(100)
    twin = physics.copy()
    assert twin.named.data.xpos["ball", "z"] == pytest.approx(-9.81 * 0.2**2 / 2, rel=0.02)

    root.actuator.add("motor", joint="nothing")
    with pytest.raises(ValueError, match="<motor"):
        mjcf.Physics.from_mjcf_model(root)


def reach(target, tasks=lambda model: [], limits=lambda model: []):
    model = mujoco.MjModel.from_xml_string(ARM)
    pose = mink.Configuration(model)
    task = mink.FrameTask("tip", "site", position_cost=1, orientation_cost=0, gain=0.2)
    task.set_target(mink.SE3.from_translation(np.array(target)))
    tasks, limits = [task, *tasks(model)], limits(model)
    for _ in range(150):
        pose.integrate_inplace(mink.solve_ik(pose, tasks, 1, "daqp", 1e-2, limits=limits), 1)
    return model, pose.data


def test_mink_avoids_a_collision():
    def avoiding(model):
        pairs = [(["fore"], ["post"])]
        return [mink.CollisionAvoidanceLimit(model, pairs, 0.85, 0.01, 0.2)]

    target = [0.45, 0.22, 0]
    np.testing.assert_allclose(reach(target)[1].site("tip").xpos, target, atol=1e-3)
    model, data = reach(target, limits=avoiding)
    geoms = model.geom("fore").id, model.geom("post").id
    # The limit is linear, so the arm ends a little nearer than it asks.
    assert 0.005 < mujoco.mj_geomDistance(model, data, *geoms, 1, None) < 0.011


def test_mink_keeps_a_chain_closed():
    target = [0.6 - 0.3 * np.sin(0.6), -0.3 + 0.3 * np.cos(0.6), 0]
    _, data = reach(target, tasks=lambda model: [mink.EqualityConstraintTask(model, 3)])
    for site in "tip", "rocker":
        np.testing.assert_allclose(data.site(site).xpos, target, atol=2e-3)
