"""mju_QP's results meet the conditions of an optimum."""

import numpy as np
import pytest
import supple

INDEFINITE, INFEASIBLE, UNBOUNDED = -1, -2, -3
OPTIONAL = ("lower", "upper", "A", "alower", "aupper", "threshold", "compliance")


def solve(H, g, guess=None, engine=supple, **given):
    H, g = np.array(H, float), np.array(g, float)
    given = {name: np.array(value, float) for name, value in given.items()}
    count = len(g) + len(given.get("A", []))
    x, dual = np.empty(len(g)), np.empty(count)
    active = np.zeros(count, np.int32) if guess is None else np.array(guess, np.int32)
    result = engine.mju_QP(x, dual, active, None, H, g, *map(given.get, OPTIONAL))
    return result, x, dual, active


def random_program(seed, rank, soft):
    """It is feasible and bounded, with equalities, repeated rows and rows that are sums."""
    random = np.random.default_rng(seed)
    n, m = random.integers(1, 12), random.integers(3, 20)
    root = random.normal(size=(n, {"full": n + 1, "half": n // 2, "none": 0}[rank]))
    A = random.normal(size=(m, n))
    A[1], A[2] = A[0], A[0] + A[-1]
    inside = np.vstack([np.eye(n), A]) @ random.normal(size=n)
    low, high = (
        inside + sign * random.random(n + m) * (random.random(n + m) > 0.2) for sign in (-1, 1)
    )
    low[n:][random.random(m) < 0.2] = -1e10
    given = {"lower": low[:n], "upper": high[:n], "A": A, "alower": low[n:], "aupper": high[n:]}
    if soft:
        given["threshold"] = random.random(n + m) * (random.random(n + m) > 0.3)
        given["compliance"] = 10 ** random.uniform(-3, 2, n + m) * (random.random(n + m) > 0.4)
    return root @ root.T, 10 * random.normal(size=n), given


def assert_optimal(H, g, given, solution):
    count, x, dual, active = solution
    rows = np.vstack([np.eye(len(g)), given["A"]])
    low, high = (np.concatenate([given[side], given["a" + side]]) for side in ("lower", "upper"))
    excess = np.maximum(abs(dual) - given.get("threshold", 0), 0)
    held = rows @ x - np.sign(dual) * given.get("compliance", 0) * excess
    assert count == np.count_nonzero(active)
    assert H @ x + g + rows.T @ dual == pytest.approx(0, abs=1e-7)
    assert np.all((low - 1e-7 <= held) & (held <= high + 1e-7))
    assert held[active > 0] == pytest.approx(high[active > 0], abs=1e-7)
    assert held[active < 0] == pytest.approx(low[active < 0], abs=1e-7)
    assert np.all(dual * active >= -1e-9) and not dual[active == 0].any()


@pytest.mark.parametrize("rank", ["full", "half", "none"])
@pytest.mark.parametrize("soft", [False, True])
def test_random_programs_from_any_start(rank, soft):
    for seed in range(60):
        H, g, given = random_program(seed, rank, soft)
        solution = solve(np.tril(H), g, **given)
        assert_optimal(H, g, given, solution)
        wild = np.random.default_rng(seed).integers(-2, 3, len(solution[3]))
        for guess in solution[3], wild:
            assert_optimal(H, g, given, solve(H, g, guess, **given))


@pytest.mark.parametrize("seed", [104, 275])
def test_a_degenerate_vertex_with_multipliers_at_their_thresholds(seed):
    H, g, given = random_program(seed, "none", soft=True)
    assert_optimal(H, g, given, solve(H, g, **given))


@pytest.mark.parametrize(("pull", "x", "state"), [(0.5, 0.5, 0), (2, 1, 1), (6, 2, 2)])
def test_a_soft_bound_holds_and_then_yields(pull, x, state):
    # Past the threshold, x - 1 = 0.5 (pull - x - 2).
    _, found, dual, active = solve([[1]], [-pull], upper=[1], threshold=[2], compliance=[0.5])
    assert (found[0], dual[0], active[0]) == pytest.approx((x, pull - x, state))


def test_a_linear_program_reaches_a_far_vertex():
    count, x, *_ = solve(np.zeros((2, 2)), [-1, -1e-3], upper=[1e9, 5e8])
    assert count == 2 and x == pytest.approx([1e9, 5e8])


@pytest.mark.parametrize(
    ("result", "H", "g", "given"),
    [
        (INDEFINITE, [[1, 0], [2, 1]], [0, 0], {}),
        (INDEFINITE, [[0, 0], [1, 0]], [0, 0], {}),
        (INDEFINITE, [[np.nan]], [0], {}),
        (INFEASIBLE, [[1]], [0], {"lower": [1], "upper": [0]}),
        (INFEASIBLE, np.eye(2), [0, 0], {"upper": [1, 1], "A": [[1, 1]], "alower": [3]}),
        (INFEASIBLE, [[0]], [1], {"A": [[0]], "alower": [1]}),
        (UNBOUNDED, [[0]], [1], {"upper": [1]}),
        (UNBOUNDED, [[1, 0], [1, 1]], [1, 0], {}),
        (UNBOUNDED, np.zeros((2, 2)), [-1, 0], {"A": [[1, -1]], "aupper": [2]}),
        (0, [[1, 0], [1, 1]], [1, 1], {}),
        (0, [[0]], [0], {}),
    ],
)
def test_outcomes(result, H, g, given):
    assert solve(H, g, **given)[0] == result
