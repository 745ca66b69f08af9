"""Rollouts that PyTorch can differentiate. It needs the extra `supple[torch]`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch

from supple._rollout_job import Array
from supple.gradient import Simulation


class Rollout(Simulation):
    """Call it on tensors. It runs on the CPU in doubles, and answers as `initial_state` is kept."""

    def __call__(
        self,
        initial_state: torch.Tensor,
        control: torch.Tensor,
        fields: Mapping[str, torch.Tensor] | None = None,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The states and the readings of `supple.rollout.rollout`."""
        inputs = [torch.as_tensor(x) for x in (initial_state, control, *self.in_order(fields))]
        self.shapes(*[tuple(x.shape) for x in inputs])
        states, readings = _Function.apply(self, *inputs)
        return states, readings


def _array(tensor: torch.Tensor) -> Array:
    array: Array = tensor.detach().to("cpu", torch.float64).numpy()
    return array


class _Function(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(
        context: Any, simulation: Simulation, *inputs: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        context.simulation = simulation
        context.save_for_backward(*inputs)
        like = inputs[0] if inputs[0].is_floating_point() else inputs[0].double()
        return tuple(torch.from_numpy(x).to(like) for x in simulation.forward(*map(_array, inputs)))

    @staticmethod
    @torch.autograd.function.once_differentiable  # type: ignore[misc]
    def backward(context: Any, *by_outputs: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        inputs = context.saved_tensors
        found = context.simulation.backward(*map(_array, (*by_outputs, *inputs)))
        return None, *(torch.from_numpy(g).to(x) for g, x in zip(found, inputs, strict=True))
