"""Small scenes for the tests of contact options."""

from pathlib import Path

import numpy as np
import supple as mj

MODELS = Path(__file__).parents[2] / "model"
G = 9.81
FLOOR = '<geom type="plane" size="0 0 1"/>'


class Scene:
    """`flags` is a list of words to enable."""

    def __init__(self, world, rest="", option="", flags=""):
        enabled = " ".join(f'{flag}="enable"' for flag in flags.split())
        self.start(
            mj.MjModel.from_xml_string(f"""<mujoco><option {option}><flag {enabled}/></option>
              <worldbody>{world}</worldbody>{rest}</mujoco>""")
        )

    @classmethod
    def of_model(cls, name):
        scene = cls.__new__(cls)
        scene.start(mj.MjModel.from_xml_path(str(MODELS / name)))
        return scene

    def start(self, model):
        self.m, self.d = model, mj.MjData(model)
        if model.nkey:
            mj.mj_resetDataKeyframe(model, self.d, 0)
        mj.mj_forward(model, self.d)

    def run(self, seconds, watch=None):
        """Gives what `watch` gave after each step."""
        steps, seen = round(seconds / self.m.opt.timestep), []
        for _ in range(steps if watch else 1):
            mj.mj_step(self.m, self.d, 1 if watch else steps)
            if watch:
                seen.append(np.array(watch()))
        assert not any(warning.number for warning in self.d.warning)
        return np.array(seen)

    def contact_forces(self):
        """On the second geoms, in world axes."""
        forces = np.zeros((self.d.ncon, 6))
        for i, force in enumerate(forces):
            mj.mj_contactForce(self.m, self.d, i, force)
        return np.einsum("cij,ci->cj", self.d.contact.frame.reshape(-1, 3, 3), forces[:, :3])

    def resumes_exactly(self, steps=20):
        """Whether a copy and a restored state both go on as the original does, bit for bit."""
        m, d, signature = self.m, self.d, mj.mjtState.mjSTATE_INTEGRATION
        state = np.zeros(mj.mj_stateSize(m, signature))
        mj.mj_getState(m, d, state, signature)
        copied, restored = mj.MjData(m), mj.MjData(m)
        mj.mj_copyData(copied, m, d)
        mj.mj_setState(m, restored, state, signature)
        mj.mj_forward(m, restored)  # which must change nothing
        for data in (d, copied, restored):
            mj.mj_step(m, data, steps)
        return all(np.array_equal(data.qpos, d.qpos) for data in (copied, restored))


def free(geom, pos="0 0 0", more=""):
    return f'<body pos="{pos}" {more}><freejoint/><geom {geom}/></body>'


def tilted_gravity(degrees, heading=0.0):
    """An option that makes the floor a slope."""
    angle = np.radians(degrees)
    along = G * np.sin(angle)
    return f'gravity="{along * np.cos(heading)} {along * np.sin(heading)} {-G * np.cos(angle)}"'
