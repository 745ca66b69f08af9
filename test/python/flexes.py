"""What the tests of flexes share."""

import plain
import supple as mj

IMPLICIT = 'integrator="implicitfast" solver="CG" tolerance="1e-14" iterations="1000"'
ALONE = '<contact selfcollide="none"/>'
FLOOR = '<geom type="plane" size="0 0 1"/>'


def load(world, option="", rest=""):
    """Nearly every one of these tests has an option, so it comes first."""
    return plain.load(world, rest, option)


def run(m, d, seconds):
    mj.mj_step(m, d, round(seconds / m.opt.timestep))
    mj.mj_forward(m, d)
    assert not any(warning.number for warning in d.warning)
