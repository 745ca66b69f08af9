"""Rollouts that JAX can differentiate, compile and map. It needs the extra `supple[jax]`."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from supple._rollout_job import Array
from supple.gradient import Simulation

# JAX may make two calls at once, and a simulation's data serves one.
_one_at_a_time = threading.Lock()


class Rollout(Simulation):
    """Call it on arrays. It runs on the CPU in doubles, and answers in JAX's default precision."""

    def __call__(
        self,
        initial_state: jax.Array,
        control: jax.Array,
        fields: Mapping[str, jax.Array] | None = None,
    ) -> tuple[jax.Array, jax.Array]:
        """The states and the readings of `supple.rollout.rollout`."""
        inputs = [jnp.asarray(x, float) for x in (initial_state, control, *self.in_order(fields))]
        states, readings = _rollout(self, inputs)
        return states, readings


def _on_host(
    function: Callable[..., Sequence[Array]],
    shapes: Sequence[tuple[int, ...]],
    inputs: Sequence[jax.Array],
) -> Any:
    dtype = inputs[0].dtype

    def call(*arrays: Any) -> list[Any]:
        with _one_at_a_time:
            return [x.astype(dtype) for x in function(*(np.asarray(x, float) for x in arrays))]

    results = [jax.ShapeDtypeStruct(shape, dtype) for shape in shapes]
    return jax.pure_callback(call, results, *inputs, vmap_method="sequential")


@functools.partial(jax.custom_vjp, nondiff_argnums=(0,))
def _rollout(simulation: Simulation, inputs: list[jax.Array]) -> Any:
    return _on_host(simulation.forward, simulation.shapes(*(x.shape for x in inputs)), inputs)


def _forward(simulation: Simulation, inputs: list[jax.Array]) -> Any:
    return _rollout(simulation, inputs), inputs


def _backward(simulation: Simulation, inputs: list[jax.Array], by_outputs: list[jax.Array]) -> Any:
    return (_on_host(simulation.backward, [x.shape for x in inputs], [*by_outputs, *inputs]),)


_rollout.defvjp(_forward, _backward)
