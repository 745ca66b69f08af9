"""supple.minimize on problems whose optima are known."""

import io

import numpy as np
import pytest
import supple
import supple.rollout
from supple import minimize


def solve(*arguments, **settings):
    return minimize.least_squares(*arguments, **{"verbose": 0} | settings)


def valley(x):
    """Rosenbrock's, whose floor is the parabola y = x^2."""
    return np.stack([10 * (x[1] - x[0] ** 2), 1 - x[0]])


def valley_jacobian(x, r):
    return np.array([[-20 * x[0, 0], 10], [-1, 0]])


def beale(x):
    return np.stack([y - x[0] * (1 - x[1] ** k) for k, y in enumerate([1.5, 2.25, 2.625], 1)])


def brown(x):
    return np.stack([x[0] - 1e6, x[1] - 2e-6, x[0] * x[1] - 2])


class Huber(minimize.Norm):
    """Quadratic within `width` of 0, and smoothly linear outside."""

    def __init__(self, width, slope=1, curvature=1):
        self.width, self.slope, self.curvature = width, slope, curvature

    def value(self, r):
        return np.hypot(r, self.width).sum()

    def grad_hess(self, r, proj):
        length = np.hypot(r, self.width)
        hessian = proj.T @ (self.width**2 / length**3 * proj)
        return self.slope * proj.T @ (r / length), self.curvature * hessian


@pytest.mark.parametrize("x_scale", [None, "jac", [3, 0.2]], ids=str)
@pytest.mark.parametrize(
    ("residual", "start", "optimum"),
    [(valley, [-1.2, 1], [1, 1]), (beale, [1, 1], [3, 0.5]), (brown, [1, 1], [1e6, 2e-6])],
)
def test_known_optima(residual, start, optimum, x_scale):
    x, trace = solve(start, residual, x_scale=x_scale)
    np.testing.assert_allclose(x, optimum, rtol=1e-6)
    objectives = np.array([log.objective for log in trace])
    assert [log.reduction for log in trace] == [*-np.diff(objectives), 0]
    assert (np.diff(objectives) < 0).all()


def test_a_linear_problem_takes_one_step():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(9, 4)), random.normal(size=(9, 1))
    x, trace = solve(np.zeros((2, 2)), lambda x: a @ x - b, jacobian=lambda x, r: a)
    np.testing.assert_allclose(x, np.linalg.lstsq(a, b, rcond=None)[0].reshape(2, 2))
    assert len(trace) == 2


def test_a_variable_that_counts_for_nothing_stays():
    x, _ = solve([0, 7], lambda x: x[0] - 2, x_scale="jac")
    np.testing.assert_allclose(x, [2, 7])


@pytest.mark.parametrize("x_scale", [None, 0.3])
@pytest.mark.parametrize(
    ("lower", "upper", "edge"),
    [([-np.inf, -np.inf], [0.3, np.inf], 0.3), ([1.7, 0], [1.7 + 1e-10, 9], 1.7)],
)
def test_no_point_outside_the_bounds_is_tried(lower, upper, edge, x_scale):
    def guarded(x):
        assert ((lower <= x.T) & (upper >= x.T)).all()
        return valley(x)

    x, trace = solve([-5, 20], guarded, (lower, upper), x_scale=x_scale, verbose=3)
    assert x[0] == edge and x[1] == pytest.approx(edge**2)
    assert trace[-1].grad[0, 0] == pytest.approx(edge - 1, abs=1e-2)


def test_a_step_backs_out_of_where_the_residual_is_not_defined():
    with np.errstate(invalid="ignore"):
        x, _ = solve([30], lambda x: np.sqrt(x) - 0.5)
    assert x == pytest.approx(0.25)


def test_a_robust_norm_finds_the_median():
    samples = np.array([[1], [2], [3], [4], [1000]])
    x, _ = solve([0], lambda x: x - samples, norm=Huber(1e-2))
    assert x == pytest.approx(3, abs=1e-3)


def test_a_damping_is_found_from_a_trajectory():
    xml = """<mujoco><worldbody><body><joint axis="0 1 0" damping="{}"/>
             <geom size="0.1" pos="0.5 0 0"/></body></worldbody></mujoco>"""

    def angles(dampings):
        models = [supple.MjModel.from_xml_string(xml.format(value)) for value in dampings]
        states, _ = supple.rollout.rollout(models, supple.MjData(models[0]), np.zeros(3), nstep=300)
        return states[..., 1].T

    measured = angles([0.37])
    x, _ = solve([2], lambda x: angles(x[0]) - measured, ([0], [5]))
    assert x == pytest.approx(0.37)


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({}, "G_TOL"),
        ({"max_iter": 2}, "MAX_ITER"),
        ({"xtol": 0.5}, "DX_TOL"),
        ({"jacobian": lambda x, r: -valley_jacobian(x, r)}, "NO_IMPROVEMENT"),
        ({"norm": Huber(1, curvature=-1e9), "mu_max": 1}, "FACTORIZATION_FAILED"),
    ],
)
def test_the_reason_to_stop_is_printed(settings, status):
    output, lengths = io.StringIO(), []
    callback = {"iter_callback": lambda trace: lengths.append(len(trace))}
    x, trace = solve([-1.2, 1], valley, verbose=2, output=output, **callback, **settings)
    *steps, last = output.getvalue().splitlines()
    assert last.startswith(status) and len(steps) == len(trace) - 1 <= settings.get("max_iter", 99)
    assert lengths == list(range(1, len(trace) + 1))
    assert trace[-1].candidate.ravel().tolist() == x.tolist()


def test_right_derivatives_pass_their_check():
    output = io.StringIO()
    settings = {"jacobian": valley_jacobian, "norm": Huber(1), "output": output}
    solve([-1.2, 1], valley, check_derivatives=True, **settings)
    assert output.getvalue().count("matches") == 3


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"jacobian": lambda x, r: valley_jacobian(x, r).T}, r"Jacobian does not match.*entry"),
        ({"jacobian": lambda x, r: np.ones((3, 2))}, "shape"),
        ({"norm": Huber(1, slope=1.01)}, "gradient does not match"),
        ({"norm": Huber(1, curvature=1.01)}, "Hessian does not match"),
        ({"norm": Huber(1, curvature=-1)}, "not positive"),
        ({"x0": [np.nan, 0]}, "x0"),
        ({"residual": lambda x: np.ones((2, 1))}, "a column for each of 2 points"),
        ({"residual": lambda x: x * np.inf}, "not finite"),
        ({"bounds": ([0, 0], [1, 0])}, "below its upper"),
        ({"bounds": ([0], [1])}, "2 entries each"),
        ({"x_scale": [1, 0]}, "positive"),
        ({"x_scale": "auto"}, "'jac'"),
        ({"mu_factor": 1}, "mu_factor"),
    ],
)
def test_mistakes_are_named(settings, words):
    with pytest.raises(ValueError, match=words):
        solve(**{"x0": [-1.2, 1], "residual": valley, "check_derivatives": True} | settings)
