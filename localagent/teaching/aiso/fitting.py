"""Fitting a head to groups of rows."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch.nn import functional

Group = tuple[Any, Sequence[float]]
"""Rows of features that are scored together, and a label for each."""
Loss = Callable[[Any, Any, Any], Any]
"""From a batch's outputs, labels, and the mask of its real rows."""
_WIDTHS, _BATCH, _PADDED = (64, 32), 32, -1e4
_SHRINKING = 2.0


def each_row(outputs: Any, labels: Any, real: Any) -> Any:
    """Every row is a question of yes or no."""
    return functional.binary_cross_entropy_with_logits(outputs[..., 0][real], labels[real])


def partner_less_rival(outputs: Any, labels: Any, real: Any) -> Any:
    """The filter's score, as `Seeker.admit` computes it."""
    pooled = outputs.masked_fill(~real[:, None, :, None], _PADDED).logsumexp(2)
    return each_row(pooled[..., :1] - pooled[..., 1:], labels, real)


def any_right_one(outputs: Any, labels: Any, real: Any) -> Any:
    """The group is a choice, and each labelled row is right."""
    chances = outputs[..., 0].masked_fill(~real, _PADDED).log_softmax(1)
    return -chances.masked_fill(labels == 0, _PADDED).logsumexp(1).mean()


def fit(groups: Sequence[Group], loss: Loss, epochs: int, seed: int) -> list[list[Any]]:
    """The layers of a `Head`."""
    torch.manual_seed(seed % 2**63)
    data = [
        (torch.from_numpy(np.asarray(rows, np.float32)), torch.tensor(labels, dtype=torch.float32))
        for rows, labels in groups
        if len(labels)
    ]
    sample = torch.cat([rows.flatten(0, -2) for rows, _ in data[:: 1 + len(data) // 3000]])
    spread, mean = torch.std_mean(sample, 0, correction=0)
    spread = spread.clamp(min=0.05)
    widths = [len(mean), *_WIDTHS, 2 if loss is partner_less_rival else 1]
    layers = [torch.nn.Linear(*shape) for shape in pairwise(widths)]
    hidden = (part for layer in layers[:-1] for part in (layer, torch.nn.ReLU()))
    network = torch.nn.Sequential(*hidden, layers[-1])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.3, fused=True)
    batches = [batch for _ in range(epochs) for batch in torch.randperm(len(data)).split(_BATCH)]
    for step, batch in enumerate(batches):
        rows, labels = zip(*(data[n] for n in batch.tolist()), strict=True)
        real = _padded([torch.ones_like(some) for some in labels]).bool()
        optimiser.param_groups[0]["lr"] = 3e-3 * (1 - step / len(batches))
        optimiser.zero_grad()
        loss(network((_padded(rows) - mean) / spread), _padded(labels), real).backward()
        optimiser.step()
    with torch.no_grad():  # The first layer takes over the scaling.
        layers[0].weight /= spread
        layers[0].bias -= layers[0].weight @ mean
    return [[_stored(layer.weight.T), _stored(layer.bias)] for layer in layers]


def logistic(rows: Any, labels: Sequence[bool]) -> list[list[Any]]:
    """A `Head` of one layer. Its chances are calibrated, as a deeper one's on few rows are not."""
    values, wanted = torch.tensor(rows), torch.tensor(labels, dtype=torch.float32)
    spread, mean = torch.std_mean(values, 0, correction=0)
    spread = spread.clamp(min=0.05)
    weights, bias = (torch.zeros(size, requires_grad=True) for size in (len(mean), 1))
    optimiser = torch.optim.LBFGS([weights, bias], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Any:
        optimiser.zero_grad()
        logits = (values - mean) / spread @ weights + bias
        error = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
        (total := error + _SHRINKING * weights.square().sum()).backward()
        return total

    optimiser.step(loss)
    return [[_stored((weights / spread)[:, None]), _stored(bias - weights / spread @ mean)]]


def _padded(tensors: Sequence[Any]) -> Any:
    shape = [max(sizes) for sizes in zip(*(tensor.shape for tensor in tensors), strict=True)]
    whole = torch.zeros(len(tensors), *shape)
    for number, tensor in enumerate(tensors):
        whole[(number, *map(slice, tensor.shape))] = tensor
    return whole


def _stored(tensor: Any) -> Any:
    return tensor.detach().double().numpy().round(4).tolist()
