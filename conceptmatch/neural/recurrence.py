"""A Bi-GRU over sequences of unequal length, with its gradient written out.

It gives what `torch.nn.GRU` does, and trains about twice as fast on a CPU: both directions take each step
together, and the weights' gradient is one product at the end, not a sum over the steps.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor


class Steps(NamedTuple):
    """The order in which sequences that lie end to end are read: all first items, then all second ones."""

    sizes: list[int]
    """How many sequences reach each step. They are taken longest first."""
    order: Tensor
    """Per direction, the item that each place of that order reads."""
    places: Tensor
    """Per direction, each item's place."""

    @classmethod
    def of(cls, lengths: Tensor) -> "Steps":
        ends, ranked = lengths.cumsum(0), lengths.argsort(descending=True, stable=True)
        steps = torch.arange(int(lengths.max()), device=lengths.device)[:, None]
        real = steps < lengths[ranked]
        order = torch.stack([((ends - lengths)[ranked] + steps)[real], (ends[ranked] - 1 - steps)[real]])
        return cls(real.sum(1).tolist(), order, order.argsort(1))


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor, sizes: list[int]) -> Tensor:
        units = weight.shape[2]
        states: Tensor
        gates, (fresh, before, states) = (
            torch.empty_like(inputs),
            inputs.new_empty(3, *inputs.shape[:2], units),
        )
        state, turned, bias = inputs.new_zeros(2, sizes[0], units), weight.mT.contiguous(), bias[:, None]
        for given, gate, new, old, out in zip(
            *(part.split(sizes, 1) for part in (inputs, gates, fresh, before, states)), strict=True
        ):
            old.copy_(state[:, : old.shape[1]])
            gate.copy_(torch.baddbmm(bias, old, turned))
            reset, keep = gate[..., : 2 * units].add_(given[..., : 2 * units]).sigmoid_().chunk(2, 2)
            torch.addcmul(given[..., 2 * units :], reset, gate[..., 2 * units :], out=new)
            # tanh, through the sigmoid, which torch computes faster.
            state = torch.lerp(new.mul_(2).sigmoid_().mul_(2).sub_(1), old, keep, out=out)
        context.save_for_backward(weight, gates, fresh, before)
        context.sizes = sizes
        return states

    @staticmethod
    def backward(context: Any, outer: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        weight, gates, fresh, before = context.saved_tensors
        reset, keep, recalled = gates.chunk(3, 2)
        by_fresh = (1 - keep) * (1 - fresh * fresh)
        through = by_fresh * reset
        # What a change to a state's gradient does to that of each gate. It is then scaled in place.
        by_gates = torch.stack(
            [through * recalled * (1 - reset), (before - fresh) * keep * (1 - keep), through], 2
        )
        total, carried = outer.clone(), None
        steps = zip(*(part.split(context.sizes, 1) for part in (total, by_gates, keep)), strict=True)
        for gradient, by_gate, kept in reversed(list(steps)):
            if carried is not None:
                gradient[:, : carried.shape[1]] += carried
            carried = torch.baddbmm(gradient * kept, by_gate.mul_(gradient[:, :, None]).flatten(2), weight)
        flat = by_gates.flatten(2)
        of_weight, of_bias = flat.mT @ before, flat.sum(1)
        torch.mul(total, by_fresh, out=by_gates[:, :, 2])
        return flat, of_weight, of_bias, None


def read(inputs: Tensor, weights: Sequence[Tensor], biases: Sequence[Tensor], steps: Steps) -> Tensor:
    """Each direction's states, by place. `inputs` are by place too, and through the input weights already."""
    apply: Any = _Recurrence.apply
    states: Tensor = apply(inputs, torch.stack(list(weights)), torch.stack(list(biases)), steps.sizes)
    return states
