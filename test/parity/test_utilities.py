"""The mju_ and mjd_ functions give what MuJoCo's do, through the same Python signatures."""

import copy
import ctypes

import mujoco
import numpy as np
import pytest
import supple

rng = np.random.default_rng(0)


@pytest.fixture(autouse=True)
def seed():
    rng.bit_generator.state = np.random.default_rng(0).bit_generator.state


def r(*shape):
    return rng.normal(size=shape or None)


def unit(n):
    vector = r(n)
    return vector / np.linalg.norm(vector)


def definite(n):
    root = r(n, n)
    return root @ root.T + np.eye(n)


def factor(n):
    return np.ascontiguousarray(np.linalg.cholesky(definite(n)))


def ints(*values):
    return np.array(values, np.int32)


def band():
    """Positive definite, with ntotal = 8, nband = 3 and ndense = 2."""
    entries = r(34)
    entries[[2, 5, 8, 11, 14, 17, 24, 33]] += 12
    return entries


def triangle():
    return r(4), ints(1, 1, 2), ints(0, 1, 2), ints(0, 1, 0, 2)


def muscle():
    return np.array([0.2, 0.6]), 3.0, np.array([0.75, 1.05, r(), 200, 0.5, 1.6, 1.5, 1.3, 1.2])


def flag():
    return bool(rng.integers(2))


def maybe(array):
    return array if flag() else None


# The arguments of each group of functions. Outputs start random too, so stray writes show.
ARGUMENTS = {
    "zero3 normalize3 norm3": lambda: [r(3)],
    "copy3 addTo3 subFrom3 dot3 dist3": lambda: [r(3), r(3)],
    "add3 sub3 cross": lambda: [r(3), r(3), r(3)],
    "scl3 addToScl3": lambda: [r(3), r(3), r()],
    "addScl3": lambda: [r(3), r(3), r(3), r()],
    "mulMatVec3 mulMatTVec3": lambda: [r(3), r(9), r(3)],
    "zero4 unit4 normalize4": lambda: [r(4)],
    "zero sum L1 normalize norm isZero insertionSort": lambda: [r(7) * flag()],
    "insertionSortInt": lambda: [ints(*rng.integers(-5, 5, 9))],
    "fill": lambda: [r(7), r()],
    "copy addTo subFrom dot d2n n2d": lambda: [r(7), r(7)],
    "f2n": lambda: [r(7), r(7).astype(np.float32)],
    "n2f": lambda: [r(7).astype(np.float32), r(7)],
    "scl addToScl": lambda: [r(7), r(7), r()],
    "add sub": lambda: [r(7), r(7), r(7)],
    "addScl": lambda: [r(7), r(7), r(7), r()],
    "mulMatVec": lambda: [r(4), r(4, 5), r(5)],
    "mulMatTVec": lambda: [r(5), r(4, 5), r(4)],
    "mulVecMatVec": lambda: [r(4), r(4, 4), r(4)],
    "transpose": lambda: [r(5, 4), r(4, 5)],
    "symmetrize": lambda: [r(4, 4), r(4, 4)],
    "eye": lambda: [r(4, 4)],
    "mulMatMat": lambda: [r(3, 5), r(3, 4), r(5, 4).T],
    "mulMatMatT": lambda: [r(3, 5), r(3, 4), r(5, 4)],
    "mulMatTMat": lambda: [r(30, 50), r(40, 30), r(40, 50)],
    "sqrMatTD": lambda: [r(3, 3), r(5, 3), maybe(r(5))],
    "dense2sparse": lambda: [r(4), r(2, 4).clip(0), ints(0, 0), ints(0, 0), ints(0, 0, 0, 0)],
    "sparse2dense": lambda: [r(3, 4), *triangle()],
    "sym2dense": lambda: [r(3, 3), *triangle()],
    "cholFactor": lambda: [definite(5), rng.uniform(0, 4)],
    "cholSolve": lambda: [r(5), factor(5), r(5)],
    "cholUpdate": lambda: [factor(5), 0.2 * r(5), flag()],
    "cholFactorBand": lambda: [band(), 8, 3, 2, r(), 0.1],
    "cholSolveBand": lambda: [r(8), band(), r(8), 8, 3, 2],
    "band2Dense": lambda: [r(8, 8), band(), 8, 3, 2, flag()],
    "dense2Band": lambda: [r(34), r(8, 8), 8, 3, 2],
    "bandMulMatVec": lambda: [r(8), band()[:, None], r(8, 1), 8, 3, 2, 1, flag()],
    "bandDiag": lambda: [rng.integers(8), 8, 3, 2],
    "copy4 negQuat": lambda: [r(4), r(4)],
    "rotVecQuat": lambda: [r(3), r(3), unit(4)],
    "mulQuat": lambda: [r(4), r(4), r(4)],
    "mulQuatAxis derivQuat": lambda: [r(4), r(4), r(3)],
    "axisAngle2Quat": lambda: [r(4), unit(3), 3 * r()],
    "quat2Vel": lambda: [r(3), unit(4), 0.1],
    "subQuat": lambda: [r(3), unit(4), unit(4)],
    "quat2Mat": lambda: [r(9), r(4)],
    "mat2Quat": lambda: [r(4), np.ravel((q := np.linalg.qr(r(3, 3))[0]) * np.linalg.det(q))],
    "quatIntegrate": lambda: [r(4), r(3), r()],
    "quatZ2Vec": lambda: [r(4), r(3)],
    "euler2Quat": lambda: [r(4), r(3), "".join(rng.choice(list("xyzXYZ"), 3))],
    "mulPose": lambda: [r(3), r(4), r(3), unit(4), r(3), unit(4)],
    "negPose": lambda: [r(3), r(4), r(3), unit(4)],
    "trnVecPose": lambda: [r(3), r(3), unit(4), r(3)],
    "transformSpatial": lambda: [r(6), r(6), flag(), r(3), r(3), r(9)],
    "muscleGain": lambda: [rng.uniform(-0.4, 1.5), 2 * r(), *muscle()],
    "muscleBias": lambda: [rng.uniform(-0.4, 1.5), *muscle()],
    "muscleDynamics": lambda: [r(), r(), np.array([0.01, 0.04, flag()])],
    "springDamper": lambda: [r(), r(), 5 * r(), 3 * abs(r()), 0.4],
    "min max": lambda: [r(), r()],
    "clip": lambda: [r(), r(), r()],
    "sign round isBad sigmoid": lambda: [rng.choice([r(), 0, -2.5, 1e20, np.nan])],
    "Halton": lambda: [rng.integers(1000), rng.integers(2, 9)],
    "writeNumBytes": lambda: [int(rng.integers(2000)) << int(rng.integers(50))],
}
CASES = {f"mju_{name}": make for names, make in ARGUMENTS.items() for name in names.split()} | {
    "mjd_subQuat": lambda: [unit(4), unit(4), maybe(r(3, 3)), maybe(r(3, 3))],
    "mjd_quatIntegrate": lambda: [r(3), r(), r(9), r(9), r(3)],
}


def outcomes(name, arguments):
    """For us and then for MuJoCo: the result, followed by the arguments after the call."""
    for library in supple, mujoco:
        given = copy.deepcopy(arguments)
        yield [getattr(library, name)(*given), *given]


@pytest.mark.parametrize("name", CASES)
def test_random_arguments(name):
    for _ in range(50):
        for ours, theirs in zip(*outcomes(name, CASES[name]()), strict=True):
            if theirs is None or isinstance(theirs, str):
                assert ours == theirs
            else:
                np.testing.assert_allclose(ours, theirs, rtol=1e-11, atol=1e-12)


def test_type_names():
    for kind in range(-1, 103):
        word = mujoco.mju_type2Str(kind)
        assert supple.mju_type2Str(kind) == word
        assert supple.mju_str2Type(word or "") == mujoco.mju_str2Type(word or "")


def test_normal_samples_follow_the_same_seed():
    samples = []
    for library in supple, mujoco:
        ctypes.CDLL(None).srand(1)
        samples.append([library.mju_standardNormal(None) for _ in range(20)])
    np.testing.assert_allclose(*samples, rtol=1e-12)


def test_eigenvectors_agree_up_to_sign():
    for _ in range(50):
        ours, theirs = outcomes("mju_eig3", [r(3), r(9), r(4), definite(3).ravel()])
        np.testing.assert_allclose(ours[1], theirs[1], rtol=1e-9)
        # MuJoCo stops turning its axes at about a microradian.
        cosines = ours[2].reshape(3, 3).T @ theirs[2].reshape(3, 3)
        np.testing.assert_allclose(abs(cosines), np.eye(3), atol=1e-5)


def test_nearest_rotations_agree_up_to_sign():
    for _ in range(50):
        ours, theirs = outcomes("mju_mat2Rot", [unit(4), definite(3).ravel() + 0.1 * r(9)])
        # Both stop when a step is under 1e-9, by which time ten or so such steps may remain.
        np.testing.assert_allclose(ours[1] * np.sign(ours[1] @ theirs[1]), theirs[1], atol=1e-8)


def test_box_qp():
    for n in range(1, 30):
        bounds = maybe(-abs(r(n))), maybe(abs(r(n)))
        arguments = [r(n), r(n, n + 7), ints(*[0] * n), definite(n), 5 * r(n), *bounds]
        ours, theirs = outcomes("mju_boxQP", arguments)
        free = theirs[0]
        assert ours[0] == free
        np.testing.assert_allclose(ours[1], theirs[1], atol=1e-9)
        factors = [np.tril(x[2].flat[: free**2].reshape(free, free)) for x in (ours, theirs)]
        np.testing.assert_allclose(*factors, atol=1e-12)
        np.testing.assert_array_equal(ours[3][:free], theirs[3][:free])


def test_pyramids():
    # MuJoCo's binding leaves out the last direction of friction, so it is given a spare one.
    for _ in range(50):
        force, mu = r(4) + np.array([4, 0, 0, 0]), rng.uniform(0.2, 1, 3)
        ours, theirs = np.zeros(4), np.zeros(6)
        supple.mju_encodePyramid(ours, force[:3], mu[:2])
        mujoco.mju_encodePyramid(theirs, force, mu)
        np.testing.assert_allclose(ours, theirs[:4], atol=1e-14)
        decoded = np.zeros(3)
        supple.mju_decodePyramid(decoded, ours, mu[:2])
        mujoco.mju_decodePyramid(force, theirs, mu)
        np.testing.assert_allclose(decoded, force[:3], atol=1e-14)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("mju_mulMatMat", [r(2, 2), r(2, 3), r(2, 3)], "mat2 should be 3 x 2"),
        ("mju_eye", [r(2, 3)], "mat should be 2 x 2"),
        ("mju_sym2dense", [r(3, 3), r(3), *triangle()[1:]], "row 2 is outside"),
        ("mju_sparse2dense", [r(3, 2), *triangle()], "no column with id 2"),
        ("mju_cholFactorBand", [r(33), 8, 3, 2, 0, 0], "34 entries"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(name, arguments, message):
    with pytest.raises((TypeError, supple.FatalError), match=message):
        getattr(supple, name)(*arguments)


ROBOT = """
<mujoco>
  <option integrator="{}" tolerance="0" iterations="30" compat="4.2"/>
  <worldbody>
    <geom type="plane" size="1 1 1"/>
    <body pos="0 0 0.099"><freejoint/><geom size="0.1"/>
      <body pos="0 0 0.3"><joint name="a" damping="0.3" stiffness="2"/>
        <geom size="0.05" pos="0.1 0 0"/>
        <body pos="0.3 0 0"><joint name="b" type="ball" damping="0.01"/><site name="tip"/>
          <geom type="box" size="0.05 0.03 0.02" pos="0.1 0 0"/>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position joint="a" kp="3" ctrlrange="-1 1"/>
    <motor joint="b" gear="0.1 0 0" ctrlrange="-1 1"/>
    <motor joint="b" gear="0 0.1 0" ctrlrange="-1 1"/>
    <general joint="a" dyntype="filter" dynprm="0.1"/>
  </actuator>
  <sensor><framepos objtype="site" objname="tip"/><gyro site="tip"/>
    <accelerometer site="tip"/></sensor>
</mujoco>"""


def robots(integrator):
    qvel, qacc, turn = 0.1 * r(10), r(10), unit(4)
    for library in supple, mujoco:
        xml = ROBOT.format(integrator)
        if library is mujoco:
            xml = xml.replace('compat="4.2"', "")
        m = library.MjModel.from_xml_string(xml)
        d = library.MjData(m)
        d.qpos[8:], d.qvel[:], d.qacc[:] = turn, qvel, qacc
        d.ctrl[:], d.act[:] = [1, -1, 2, 0.3], 0.2
        yield library, m, d


def assert_same_slopes(ours, theirs):
    # Rounding errors of about 1e-13 in accelerations are divided by eps.
    for mine, reference in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(mine, reference, rtol=1e-6, atol=1e-5)


@pytest.mark.parametrize("integrator", ["Euler", "implicit", "implicitfast"])
@pytest.mark.parametrize("centered", [False, True])
def test_transition_matrices(integrator, centered):
    found = []
    for library, m, d in robots(integrator):
        found.append([r(21, 21), r(21, 4), r(9, 21), r(9, 4)])
        library.mjd_transitionFD(m, d, 1e-6, centered, *found[-1])
    assert_same_slopes(*found)


@pytest.mark.parametrize("actuation", [False, True])
def test_inverse_jacobians(actuation):
    found = []
    for library, m, d in robots("Euler"):
        found.append([r(10, width) for width in (10, 10, 10, 9, 9, 9, m.nC)])
        library.mjd_inverseFD(m, d, 1e-6, actuation, *found[-1])
    assert_same_slopes(*found)


def test_runge_kutta_is_refused():
    for library, m, d in robots("RK4"):
        with pytest.raises(library.FatalError, match="RK4"):
            library.mjd_transitionFD(m, d, 1e-6, False, None, None, None, None)
