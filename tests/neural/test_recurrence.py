"""The hand-written Bi-GRU against torch's."""

import pytest

torch = pytest.importorskip("torch", reason="needs the neural extra")


@pytest.mark.parametrize("lengths", [[1], [3, 1, 7, 3, 2]])
def test_states_and_gradients_are_torchs(lengths):
    from conceptmatch.neural import recurrence

    torch.manual_seed(0)
    gru = torch.nn.GRU(5, 4, bidirectional=True).double()
    inputs = torch.randn(sum(lengths), 5, dtype=torch.double, requires_grad=True)
    expected = torch.cat([gru(part)[0] for part in inputs.split(lengths)])

    steps = recurrence.Steps.of(torch.tensor(lengths))
    into, within, into_bias, bias = zip(*gru.all_weights, strict=True)
    given = torch.stack([inputs[o] @ w.T + b for o, w, b in zip(steps.order, into, into_bias, strict=True)])
    states = recurrence.read(given, within, bias, steps)
    found = torch.cat([states[0, steps.places[0]], states[1, steps.places[1]]], 1)

    torch.testing.assert_close(found, expected)
    probe, leaves = torch.randn_like(found), [inputs, *gru.parameters()]
    torch.testing.assert_close(*(torch.autograd.grad(one, leaves, probe) for one in (found, expected)))
