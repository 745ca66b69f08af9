"""Uses the package as pip has installed it: loads, steps and batches the humanoid, and times it."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import supple
import supple.batch

PACKAGE = Path(supple.__file__).parent
HUMANOID = PACKAGE / "model/humanoid/humanoid.xml"
WORLDS, STEPS = 16, 50


def simulate() -> None:
    model = supple.MjModel.from_xml_path(str(HUMANOID))
    data = supple.MjData(model)
    supple.mj_step(model, data, STEPS)
    assert data.ncon > 0, "the humanoid should be on the floor"

    batch = supple.batch.Batch(model, nsim=WORLDS)
    batch.step(nstep=STEPS)
    np.testing.assert_allclose(batch.qpos, np.tile(data.qpos, (WORLDS, 1)), atol=1e-6)
    print(f"stepped to {data.time:.2f} s, alone and {WORLDS} at once in {batch.nlane} lanes")


def main() -> None:
    simulate()
    if "SUPPLE_INSTRUCTION_SET" in os.environ:
        return
    for name in sys.argv[1:]:
        print(f"{name}: ", end="", flush=True)
        environment = os.environ | {"SUPPLE_INSTRUCTION_SET": name}
        subprocess.run([sys.executable, __file__], env=environment, check=True)
    subprocess.run(["supple-testspeed", HUMANOID, "--nstep=1000"], check=True)


if __name__ == "__main__":
    main()
