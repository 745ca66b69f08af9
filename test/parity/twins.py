"""One model in both engines, kept in the same state."""

import mujoco
import numpy as np
import supple


class Twins:
    def __init__(self, xml=None, path=None):
        def load(engine):
            loader = engine.MjModel
            model = loader.from_xml_path(str(path)) if path else loader.from_xml_string(xml)
            return engine, model, engine.MjData(model)

        self.sides = [load(supple), load(mujoco)]
        _, self.model, self.data = self.sides[0]

    def call(self, function, *arguments):
        return [getattr(engine, function)(m, d, *arguments) for engine, m, d in self.sides]

    def set(self, **arrays):
        for _, _, data in self.sides:
            for name, value in arrays.items():
                getattr(data, name)[:] = value

    def set_options(self, **options):
        for _, model, _ in self.sides:
            for name, value in options.items():
                setattr(model.opt, name, value)

    def shake(self, random, position, velocity):
        qpos = self.data.qpos.copy()
        supple.mj_integratePos(self.model, qpos, random.uniform(-1, 1, self.model.nv), position)
        self.set(qpos=qpos, qvel=random.uniform(-velocity, velocity, self.model.nv))

    def expect_same_model(self, names, tolerance=1e-9):
        self._expect_same(1, names, tolerance)

    def expect_same_data(self, names, tolerance=1e-9):
        self._expect_same(2, names, tolerance)

    def _expect_same(self, part, names, tolerance):
        for name in names.split():
            ours, theirs = (np.array(getattr(side[part], name), float) for side in self.sides)
            scale = max(1, np.abs(theirs).max(initial=0))
            np.testing.assert_allclose(
                ours, theirs, 0, tolerance * scale, err_msg=name, strict=True
            )
