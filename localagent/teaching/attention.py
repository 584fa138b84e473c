"""Attention for training in bfloat16, in which torch's fused kernel is slow on a CPU."""

from typing import Any

import torch
from transformers import AttentionInterface

BLOCKWISE = "blockwise"
_BLOCK = 192


def _blockwise(
    layer: Any, queries: Any, keys: Any, values: Any, mask: Any, scaling: float, **unused: Any
) -> tuple[Any, None]:
    """Each block of queries meets only the keys up to its end, since none may see a later one."""
    _, heads, length, width = queries.shape
    if mask is None:
        mask = queries.new_full((1, 1, length, length), -torch.inf).triu(1)
    queries, keys, mask = (part.to(values.dtype)[0] for part in (queries * scaling, keys, mask))
    shared, blocks = len(keys), []
    for number, block in enumerate(queries.split(_BLOCK, 1)):
        start, size = number * _BLOCK, block.shape[1]
        end = start + size
        scores = block.reshape(shared, -1, width) @ keys[:, :end].mT
        weights = (scores.view(heads, size, end) + mask[:, start:end, :end]).softmax(-1)
        blocks.append((weights.view(shared, -1, end) @ values[0, :, :end]).view(heads, size, width))
    return torch.cat(blocks, 1).transpose(0, 1)[None], None


AttentionInterface.register(BLOCKWISE, _blockwise)
