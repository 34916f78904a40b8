"""Transformer parts that work on rows. All normalise after the residual, as BERT's do."""

import math
from collections.abc import Callable
from contextlib import nullcontext
from functools import lru_cache

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

from amr_gs_allen.modules.grid import Grid
from amr_gs_allen.modules.memory import GraphMemory, split_heads
from amr_gs_allen.modules.precision import Linear, narrowed

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {"relu": torch.relu_, "gelu": functional.gelu}
# Not cuDNN, which plans anew for each shape, and nearly every step here has a new one.
_ANY_SHAPE = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Dropout(nn.Dropout):
    """On a CPU it takes four decisions from each random number, which is most of the cost."""

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.p:
            return values
        if values.device.type != "cpu":
            return super().forward(values)
        count = values.numel()
        bits = torch.empty((count + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
        kept = bits.view(torch.int16)[:count].view(values.shape) >= int((self.p - 0.5) * 2**16)
        return values * kept.to(values.dtype).div_(1 - self.p)


def masked(ids: Tensor, rate: float, replacement: int) -> Tensor:
    """Replace a random share of the ids."""
    if not rate:
        return ids
    return ids.masked_fill(torch.rand(ids.shape, device=ids.device) < rate, replacement)


def embedding(count: int, dim: int) -> nn.Embedding:
    return nn.Embedding.from_pretrained(torch.empty(count, dim).uniform_(-0.035, 0.035), False)


def sinusoids(positions: Tensor, limit: int, dim: int) -> Tensor:
    """Vaswani et al.'s encoding of positions, all of which are below `limit`."""
    return _sinusoid_table(1 << max(limit, 255).bit_length(), dim, positions.device)[positions]


@lru_cache(maxsize=16)
def _sinusoid_table(length: int, dim: int, device: torch.device) -> Tensor:
    rates = torch.exp(torch.arange(0, dim, 2, dtype=torch.float64) * (-math.log(1e4) / dim))
    angles = torch.arange(length)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=1)[:, :dim].to(device, torch.float32)


def merge_heads(table: Tensor, grid: Grid) -> Tensor:
    return narrowed(grid.pack(table.transpose(1, 2).flatten(2)))


def attend(queries: Tensor, memory: Tensor, bias: Tensor, grid: Grid, dropout: float = 0) -> Tensor:
    """Fused attention. `memory` is (B, 2 * heads, S, D): keys, then values. It returns rows."""
    keys, values = memory.chunk(2, dim=1)
    bias = bias.to(queries.dtype)
    with sdpa_kernel(_ANY_SHAPE) if queries.is_cuda else nullcontext():
        read = functional.scaled_dot_product_attention(queries, keys, values, bias, dropout)
    return merge_heads(read, grid)


def attend_unpadded(projected: Tensor, grid: Grid, heads: int) -> Tensor:
    """Self-attention from rows of queries, keys and values. Unpadded, it needs no float64."""
    parts = projected.split([count * length for count, length in grid.runs])
    read = []
    for part, shape in zip(parts, grid.runs, strict=True):
        queries, keys, values = part.view(*shape, 3, heads, -1).permute(2, 0, 3, 1, 4).unbind()
        table = functional.scaled_dot_product_attention(queries, keys, values)
        read.append(table.transpose(1, 2).flatten(0, 1))
    return torch.cat(read).flatten(1)


def attend_openly(
    queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, grid: Grid
) -> tuple[Tensor, Tensor]:
    """As `attend`, and also the logarithms of the weights, (R, heads, S)."""
    scores = queries.to(keys.dtype) @ keys.transpose(2, 3)
    log_weights = torch.add(bias, scores, alpha=keys.size(3) ** -0.5).log_softmax(dim=-1)
    # Far below this, exp takes a slow path; the floor is too small to reach any sum.
    read = log_weights.clamp_min(-70).exp().to(values.dtype) @ values
    return merge_heads(read, grid), narrowed(grid.pack(log_weights.transpose(1, 2)))


class Residual(nn.Module):
    """LayerNorm(x + Dropout(update))."""

    def __init__(self, dim: int, dropout: float, eps: float = 1e-5) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.norm = nn.LayerNorm(dim, eps)

    def forward(self, rows: Tensor, update: Tensor) -> Tensor:
        return self.norm(rows + (self.dropout(update) if self.training else update))


class FeedForward(nn.Module):
    def __init__(
        self, dim: int, hidden: int, dropout: float, activation: str = "relu", eps: float = 1e-5
    ) -> None:
        super().__init__()
        self.expand = Linear(dim, hidden)
        self.contract = Linear(hidden, dim)
        self.residual = Residual(dim, dropout, eps)
        self._activation = _ACTIVATIONS[activation]

    def forward(self, rows: Tensor) -> Tensor:
        return self.residual(rows, self.contract(self._activation(self.expand(rows))))


def checked_heads(dim: int, heads: int) -> int:
    if dim % heads:
        raise ConfigurationError(f"a width of {dim} cannot be split among {heads} heads")
    return heads


class SelfAttention(nn.Module):
    def __init__(
        self, dim: int, heads: int, dropout: float, weight_dropout: float = 0, eps: float = 1e-5
    ) -> None:
        super().__init__()
        self.heads = checked_heads(dim, heads)
        self.project = Linear(dim, 3 * dim)
        self.output = Linear(dim, dim)
        self.residual = Residual(dim, dropout, eps)
        self._weight_dropout = weight_dropout

    def forward(
        self, rows: Tensor, grid: Grid, bias: Tensor, memory: GraphMemory | None = None
    ) -> Tensor:
        """With a `memory`, the rows join those of earlier calls, and attend to them too."""
        projected, heads, dim = self.project(rows), self.heads, rows.size(1)
        if memory is None and grid.counts_cells(rows.device) and not torch.is_grad_enabled():
            return self.residual(rows, self.output(attend_unpadded(projected, grid, heads)))
        if memory is None:
            queries, others = split_heads(projected, grid, 3 * heads).split([heads, 2 * heads], 1)
        else:
            queries = split_heads(projected[:, :dim], grid, heads)
            others = memory.append(self, projected[:, dim:], grid, 2 * heads)
        read = attend(queries, others, bias, grid, self._weight_dropout * self.training)
        return self.residual(rows, self.output(read))


class CrossAttention(nn.Module):
    """Its owner passes the memory through `project` once, and splits it into 2 * `heads`."""

    def __init__(self, dim: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = checked_heads(dim, heads)
        self.query = Linear(dim, dim)
        self.project = Linear(dim, 2 * dim)
        self.output = Linear(dim, dim)
        self.residual = Residual(dim, dropout)

    def forward(self, rows: Tensor, grid: Grid, memory: Tensor, bias: Tensor) -> Tensor:
        queries = split_heads(self.query(rows), grid, self.heads)
        return self.residual(rows, self.output(attend(queries, memory, bias, grid)))

    def openly(
        self, rows: Tensor, grid: Grid, keys: Tensor, values: Tensor, bias: Tensor
    ) -> tuple[Tensor, Tensor]:
        queries = split_heads(self.query(rows), grid, self.heads)
        read, log_weights = attend_openly(queries, keys, values, bias, grid)
        return self.residual(rows, self.output(read)), log_weights


class EncoderLayer(nn.Module):
    def __init__(
        self,
        dim: int,
        heads: int,
        hidden: int,
        dropout: float,
        weight_dropout: float,
        activation: str = "relu",
        eps: float = 1e-5,
    ) -> None:
        super().__init__()
        self.attention = SelfAttention(dim, heads, dropout, weight_dropout, eps)
        self.feed_forward = FeedForward(dim, hidden, dropout, activation, eps)

    def forward(self, rows: Tensor, grid: Grid, bias: Tensor) -> Tensor:
        return self.feed_forward(self.attention(rows, grid, bias))
