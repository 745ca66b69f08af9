"""Nonlinear least squares within bounds, with the names of `mujoco.minimize`.

    x, trace = least_squares(x0, residual, bounds=(lower, upper))

Points and residuals are columns. `residual` takes n x k points and gives m x k residuals, so that
all the points of a finite difference can be simulated as one batch.
"""

from __future__ import annotations

import abc
import dataclasses
import enum
import time
from collections.abc import Callable, Sequence
from typing import Any, TextIO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from supple import _supple as api

Array = NDArray[np.float64]
Residual = Callable[[Array], ArrayLike]
Bounds = Sequence[ArrayLike] | None

# The gain is the fall of the objective over the fall that the quadratic model predicts. A step is
# taken above the first of these, and the regularizer grows below the second and shrinks above the
# third (Madsen, Nielsen and Tingleff, Methods for Non-Linear Least Squares Problems, 2004).
_LEAST_GAIN, _POOR_GAIN, _GOOD_GAIN = 0.01, 0.25, 0.75
# How far a derivative may be from its finite difference, over the largest entry of either.
_MOST_MISMATCH = 1e-5


class Verbosity(enum.Enum):
    """What is printed. FULLITER prints as ITER does, and keeps the arrays of each IterLog."""

    SILENT = 0
    FINAL = 1
    ITER = 2
    FULLITER = 3


class Status(enum.Enum):
    """Why the search ended."""

    FACTORIZATION_FAILED = 1
    NO_IMPROVEMENT = 2
    MAX_ITER = 3
    DX_TOL = 4
    G_TOL = 5


_REASONS = {
    Status.FACTORIZATION_FAILED: "the Hessian has no factor, even at mu_max",
    Status.NO_IMPROVEMENT: "no step lowers the objective, even at mu_max",
    Status.MAX_ITER: "max_iter is reached",
    Status.DX_TOL: "the step is within xtol",
    Status.G_TOL: "the gradient is within gtol",
}


@dataclasses.dataclass(frozen=True)
class IterLog:
    """A point of the search, and the step that left it. The last point has no step."""

    candidate: Array
    objective: float
    reduction: float
    regularizer: float
    residual: Array | None = None
    jacobian: Array | None = None
    grad: Array | None = None
    step: Array | None = None


class Norm(abc.ABC):
    """A convex measure of a residual, which is a column."""

    @abc.abstractmethod
    def value(self, r: Array) -> float:
        """The objective."""

    @abc.abstractmethod
    def grad_hess(self, r: Array, proj: Array) -> tuple[Array, Array]:
        """`proj.T @ g` and `proj.T @ H @ proj`, for the gradient g and the Hessian H at `r`."""


class Quadratic(Norm):
    """Half the sum of squares."""

    def value(self, r: Array) -> float:
        return 0.5 * float(np.vdot(r, r))

    def grad_hess(self, r: Array, proj: Array) -> tuple[Array, Array]:
        return proj.T @ r, proj.T @ proj


def least_squares(
    x0: ArrayLike,
    residual: Residual,
    bounds: Bounds = None,
    jacobian: Callable[[Array, Array], ArrayLike] | None = None,
    norm: Norm = Quadratic(),  # noqa: B008 - it has no state
    eps: float = 2.0**-26,
    mu_min: float = 1e-6,
    mu_max: float = 1e8,
    mu_factor: float = 10**0.1,
    xtol: float = 1e-8,
    gtol: float = 1e-8,
    max_iter: int = 100,
    verbose: Verbosity | int = Verbosity.ITER,
    output: TextIO | None = None,
    iter_callback: Callable[[list[IterLog]], None] | None = None,
    check_derivatives: bool = False,
    x_scale: ArrayLike | None = None,
) -> tuple[Array, list[IterLog]]:
    """Minimizes `norm.value(residual(x))` by Levenberg and Marquardt's method.

    Gives the best point, in the shape of `x0`, and a log of each point on the way to it.

    Args:
        bounds: The lower and the upper, which may be infinite. No point outside them is tried.
        jacobian: Takes a point and its residual, and gives m x n. By default, `jacobian_fd`.
        eps: The relative step of finite differences.
        mu_min, mu_max: The range of the regularizer, which is otherwise 0.
        mu_factor: Its least change. Changes in one direction grow.
        xtol: Stop once a step is this small against the point.
        gtol: Stop once the gradient is this small, less its parts that push against a bound.
        output: Where to print, in place of the standard output.
        iter_callback: Takes the log each time that it grows.
        check_derivatives: Compare `jacobian` and `norm` with finite differences at the start.
        x_scale: The typical size of each variable, or "jac" to take it from the Jacobian.
    """
    start = np.asarray(x0, np.float64)
    if not (start.size and np.isfinite(start).all()):
        raise ValueError("x0 must hold one or more finite numbers")
    lower, upper = _box(bounds, start.size)
    scale_of = _scaling(x_scale, start.size)
    damping = _Damping(mu_min, mu_max, mu_factor)
    problem = _Problem(residual, jacobian, norm, lower, upper, eps)
    report = _Report(Verbosity(verbose), output, iter_callback)

    point = problem.evaluate(np.clip(start.reshape(-1, 1), lower, upper))
    if not np.isfinite(point.objective):
        raise ValueError("the residual at x0 is not finite")
    if check_derivatives:
        problem.check_derivatives(point, output)

    while True:
        model = problem.expand(point, scale_of)
        if np.linalg.norm(model.free_gradient()) <= gtol:
            status = Status.G_TOL
            break
        if len(report.trace) >= max_iter:
            status = Status.MAX_ITER
            break
        found = _descend(problem, model, damping)
        if isinstance(found, Status):
            status = found
            break
        following, gain = found
        report.add_step(model, following, damping.mu, gain)
        damping.adapt(gain)
        moved = np.linalg.norm(following.x - point.x)
        point = following
        if moved <= xtol * (xtol + np.linalg.norm(point.x)):
            status = Status.DX_TOL
            break

    if report.keeps_arrays and model.point is not point:
        model = problem.expand(point, scale_of)
    report.finish(point, model, damping.mu, status, problem)
    return point.x.reshape(start.shape).copy(), report.trace


def jacobian_fd(
    residual: Residual, x: Array, r: Array, eps: float, n_res: int, bounds: Bounds = None
) -> tuple[Array, int]:
    """The Jacobian at `x`, whose residual is `r`, from one call of `residual` on n points.

    Each variable moves toward its farther bound, and not past it. Also gives `n_res` + n.
    """
    x = np.asarray(x, np.float64).reshape(-1, 1)
    lower, upper = _box(bounds, x.size)
    toward = np.where(upper - x >= x - lower, 1.0, -1.0)
    nudged = np.clip(x + toward * eps * np.maximum(np.abs(x), 1), lower, upper)
    points = np.where(np.eye(x.size, dtype=bool), nudged, x)
    change = _residuals(residual, points) - np.reshape(r, (-1, 1))
    return change / (nudged - x).T, n_res + x.size


def check_jacobian(
    residual: Residual,
    x: Array,
    r: Array,
    jac: Array,
    eps: float,
    n_res: int,
    bounds: Bounds = None,
    output: TextIO | None = None,
    name: str | None = "Jacobian",
) -> int:
    """Raises ValueError unless `jac` agrees with `jacobian_fd`. Gives `n_res` + n."""
    differenced, n_res = jacobian_fd(residual, x, r, eps, n_res, bounds)
    if np.shape(jac) != differenced.shape:
        raise ValueError(f"the {name} has the shape {np.shape(jac)}, not {differenced.shape}")
    for what, matrix in (
        (f"the {name}", jac),
        (f"the finite difference for the {name}", differenced),
    ):
        if not np.isfinite(matrix).all():
            raise ValueError(f"{what} is not finite")
    mismatch = np.abs(jac - differenced)
    if mismatch.max() > _MOST_MISMATCH * max(np.abs(jac).max(), np.abs(differenced).max(), 1):
        row, column = np.unravel_index(mismatch.argmax(), mismatch.shape)
        raise ValueError(
            f"the {name} does not match its finite difference: entry ({row}, {column}) is "
            f"{jac[row, column]:g} against {differenced[row, column]:g}"
        )
    print(f"The {name} matches its finite difference.", file=output)
    return n_res


def check_norm(r: Array, norm: Norm, eps: float, output: TextIO | None = None) -> None:
    """Raises ValueError unless the norm is convex at `r`, with derivatives that are its own."""
    r = np.asarray(r, np.float64).reshape(-1, 1)
    identity = np.eye(r.size)
    gradient, hessian = norm.grad_hess(r, identity)
    if not np.isfinite(hessian).all():
        raise ValueError("the norm's Hessian is not finite")
    rounding = 1e-10 * np.abs(hessian).max()
    if np.abs(hessian - hessian.T).max() > rounding:
        raise ValueError("the norm's Hessian is not symmetric")
    if np.linalg.eigvalsh(hessian)[0] < -rounding:
        raise ValueError("the norm's Hessian is not positive definite, nor semidefinite")

    def values(points: Array) -> Array:
        return np.hstack([np.reshape(norm.value(p[:, None]), (1, 1)) for p in points.T])

    def gradients(points: Array) -> Array:
        return np.hstack([_column(norm.grad_hess(p[:, None], identity)[0]) for p in points.T])

    gradient = _column(gradient)
    check_jacobian(values, r, values(r), gradient.T, eps, 0, None, output, "norm's gradient")
    check_jacobian(gradients, r, gradient, hessian, eps, 0, None, output, "norm's Hessian")


@dataclasses.dataclass(frozen=True)
class _Point:
    x: Array
    residual: Array
    objective: float


@dataclasses.dataclass(frozen=True)
class _QuadraticModel:
    """Near a point x, the objective at x + D z changes by g'z + z'Hz/2, where D is the scale."""

    point: _Point
    jacobian: Array
    scale: Array
    gradient: Array
    hessian: Array
    lower: Array
    upper: Array

    def free_gradient(self) -> Array:
        x, gradient = self.point.x, self.gradient
        blocked = ((x == self.lower) & (gradient > 0)) | ((x == self.upper) & (gradient < 0))
        return np.where(blocked, 0.0, gradient)

    def minimize(self, mu: float) -> tuple[Array, float] | None:
        """The best point in the box with mu z'z/2 added, and the fall that the model predicts."""
        x, n = self.point.x, self.point.x.size
        least, most = (self.lower - x) / self.scale, (self.upper - x) / self.scale
        z, factor = np.zeros((n, 1)), np.zeros((n, n + 7))
        damped = self.hessian + mu * np.eye(n)
        if api.mju_boxQP(z, factor, None, damped, self.gradient, least, most) < 0:
            return None
        fall = -np.vdot(z, self.gradient + 0.5 * self.hessian @ z)
        # Rounding must neither pass a bound nor stop just short of one.
        inside = np.clip(x + self.scale * z, self.lower, self.upper)
        return np.select([z <= least, z >= most], [self.lower, self.upper], inside), float(fall)


@dataclasses.dataclass
class _Problem:
    """Calls the user's functions, and counts what that costs."""

    residual: Residual
    jacobian: Callable[[Array, Array], ArrayLike] | None
    norm: Norm
    lower: Array
    upper: Array
    eps: float
    evaluations: int = 0
    seconds: float = 0

    def evaluate(self, x: Array) -> _Point:
        r = _residuals(self._counted, x)
        finite = np.isfinite(r).all()
        return _Point(x, r, np.asarray(self.norm.value(r)).item() if finite else np.inf)

    def expand(self, point: _Point, scale_of: Callable[[Array], Array]) -> _QuadraticModel:
        jacobian = self._jacobian_at(point)
        if not np.isfinite(jacobian).all():
            raise ValueError(f"the Jacobian is not finite at {point.x.ravel()}")
        scale = scale_of(jacobian)
        gradient, hessian = self.norm.grad_hess(point.residual, jacobian * scale.T)
        return _QuadraticModel(
            point, jacobian, scale, _column(gradient), hessian, self.lower, self.upper
        )

    def check_derivatives(self, point: _Point, output: TextIO | None) -> None:
        if self.jacobian is not None:
            given, box = self._jacobian_at(point), (self.lower, self.upper)
            check_jacobian(self._counted, point.x, point.residual, given, self.eps, 0, box, output)
        if type(self.norm) is not Quadratic:
            check_norm(point.residual, self.norm, self.eps, output)

    def _jacobian_at(self, point: _Point) -> Array:
        if self.jacobian is None:
            box = (self.lower, self.upper)
            return jacobian_fd(self._counted, point.x, point.residual, self.eps, 0, box)[0]
        given = np.array(self.jacobian(point.x.copy(), point.residual.copy()), np.float64, ndmin=2)
        if given.shape != (shape := (point.residual.size, point.x.size)):
            raise ValueError(f"the Jacobian has the shape {given.shape}, not {shape}")
        return given

    def _counted(self, points: Array) -> ArrayLike:
        started = time.perf_counter()
        residuals = self.residual(points)
        self.seconds += time.perf_counter() - started
        self.evaluations += points.shape[1]
        return residuals


class _Damping:
    """The regularizer mu. The k-th change in a row, in one direction, is by `factor` to the k."""

    def __init__(self, least: float, most: float, factor: float) -> None:
        if not (0 < least <= most < np.inf and factor > 1):
            raise ValueError("mu_min must be positive and at most mu_max, and mu_factor above 1")
        self._least, self._most, self._factor = least, most, factor
        self._run = 0  # negative while mu shrinks
        self.mu = 0.0

    def grow(self) -> bool:
        """Gives False if it is at its most already."""
        if self.mu >= self._most:
            return False
        self._run = max(self._run, 0) + 1
        self.mu = min(max(self.mu * self._factor**self._run, self._least), self._most)
        return True

    def adapt(self, gain: float) -> None:
        """After a step that was taken."""
        if gain > _GOOD_GAIN:
            self._run = min(self._run, 0) - 1
            smaller = self.mu * self._factor**self._run
            self.mu = smaller if smaller >= self._least else 0.0
            return
        self._run = 0
        if gain < _POOR_GAIN:
            self.grow()


def _descend(
    problem: _Problem, model: _QuadraticModel, damping: _Damping
) -> tuple[_Point, float] | Status:
    """Damps the step until it gains enough. Gives where it ends, and its gain."""
    tried = model.point
    while True:
        if solved := model.minimize(damping.mu):
            x, fall = solved
            if not np.array_equal(x, tried.x):  # a bound can hold it in place while mu grows
                tried = problem.evaluate(x)
            gain = (model.point.objective - tried.objective) / fall if fall > 0 else 0.0
            if gain >= _LEAST_GAIN:
                return tried, gain
        if not damping.grow():
            return Status.NO_IMPROVEMENT if solved else Status.FACTORIZATION_FAILED


class _Report:
    """Keeps the log, and prints as much as was asked for."""

    def __init__(
        self,
        verbosity: Verbosity,
        output: TextIO | None,
        callback: Callable[[list[IterLog]], None] | None,
    ) -> None:
        self._verbosity, self._output, self._callback = verbosity, output, callback
        self._started = time.perf_counter()
        self.keeps_arrays = verbosity is Verbosity.FULLITER
        self.trace: list[IterLog] = []

    def add_step(self, model: _QuadraticModel, following: _Point, mu: float, gain: float) -> None:
        point, step = model.point, following.x - model.point.x
        reduction = point.objective - following.objective
        self._print(
            Verbosity.ITER,
            f"step {len(self.trace) + 1:<4} objective {following.objective:<11.4g} "
            f"length {np.linalg.norm(step):<9.2g} mu {mu:<9.2g} gain {gain:.2g}",
        )
        self._add(IterLog(point.x, point.objective, reduction, mu), model, step)

    def finish(
        self, point: _Point, model: _QuadraticModel, mu: float, status: Status, problem: _Problem
    ) -> None:
        self._add(IterLog(point.x, point.objective, 0.0, mu), model, None)
        self._print(
            Verbosity.FINAL,
            f"{status.name}: {_REASONS[status]}. The objective is {point.objective:.4g} after "
            f"{len(self.trace) - 1} steps. Its {problem.evaluations} residuals took "
            f"{problem.seconds:.3g} of {time.perf_counter() - self._started:.3g} seconds.",
        )

    def _add(self, log: IterLog, model: _QuadraticModel, step: Array | None) -> None:
        if self.keeps_arrays:
            log = dataclasses.replace(
                log,
                residual=model.point.residual,
                jacobian=model.jacobian,
                grad=model.gradient / model.scale,
                step=step,
            )
        self.trace.append(log)
        if self._callback is not None:
            self._callback(self.trace)

    def _print(self, least: Verbosity, text: str) -> None:
        if self._verbosity.value >= least.value:
            print(text, file=self._output)


def _column(values: Any) -> Array:
    return np.asarray(values, np.float64).reshape(-1, 1)


def _residuals(residual: Residual, points: Array) -> Array:
    """A column for each point. Both are copied, since the function may write to or reuse them."""
    count = points.shape[1]
    values = np.array(residual(points.copy()), np.float64)
    if values.ndim < 2 and count in (1, values.size):
        values = values.reshape(-1, count)
    if values.ndim != 2 or values.shape[1] != count:
        raise ValueError(
            f"residual must give a column for each of {count} points, not the shape {values.shape}"
        )
    return values


def _box(bounds: Bounds, size: int) -> tuple[Array, Array]:
    if bounds is None:
        return np.full((size, 1), -np.inf), np.full((size, 1), np.inf)
    if len(bounds) != 2 or any(np.size(bound) != size for bound in bounds):
        raise ValueError(f"bounds must be the lower and the upper, with {size} entries each")
    lower, upper = map(_column, bounds)
    if not (lower < upper).all():
        raise ValueError("each lower bound must be below its upper bound")
    return lower, upper


def _scaling(x_scale: ArrayLike | None, size: int) -> Callable[[Array], Array]:
    """What gives the scale of each variable, as a column, from the Jacobian."""
    if isinstance(x_scale, str):
        if x_scale != "jac":
            raise ValueError(f"x_scale must be numbers or 'jac', got {x_scale!r}")
        return _inverse_column_lengths
    given = np.asarray(1 if x_scale is None else x_scale, np.float64)
    if (given.ndim and given.size != size) or not (np.isfinite(given) & (given > 0)).all():
        raise ValueError(f"x_scale must be one positive, finite number, or {size} of them")
    scale = np.broadcast_to(_column(given), (size, 1))
    return lambda jacobian: scale


def _inverse_column_lengths(jacobian: Array) -> Array:
    lengths = _column(np.linalg.norm(jacobian, axis=0))
    return 1 / np.where(lengths > 0, lengths, 1)
