"""Runs one of our own tasks with MuJoCo's compiler and MuJoCo's batch."""

from unittest import mock

import mujoco
import mujoco.batch
import supple.vector


class PeerBatch(mujoco.batch.Batch):
    def __init__(self, model, nsim, nthread, precision):
        super().__init__(model, nsim, nthread)
        self.bind("actuator_force")  # it holds zeros until the call after it is bound

    def _take_edits(self, model):
        pass


def make_on_mujoco(task, num_envs, **options):
    class OnMujoco(task):
        def make_model(self):
            return mujoco.MjModel.from_xml_string(self.make_spec().to_xml())

    with (
        mock.patch.multiple("supple._task_env", Batch=PeerBatch, MODEL_FIELDS=()),
        mock.patch("supple.tasks.quadruped.api", mujoco),
    ):
        return supple.vector.make(OnMujoco, num_envs, **options)
