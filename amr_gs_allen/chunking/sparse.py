"""SciPy's sparse products, for autograd. Torch's own are several times slower in float64."""

from typing import TYPE_CHECKING, Any

import numpy as np
import torch

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def count_matrix(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> "csr_array":
    """A matrix that counts how often each (row, column) is listed."""
    from scipy.sparse import csr_array

    indices = (rows.astype(np.int32), columns.astype(np.int32))
    return csr_array((np.ones(len(rows)), indices), shape=shape)


def multiply(matrix: "csr_array", dense: torch.Tensor) -> torch.Tensor:
    """`matrix @ dense`, differentiable in `dense`."""
    return _Product.apply(matrix, dense)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: "csr_array", dense: torch.Tensor) -> torch.Tensor:
        context.matrix = matrix
        return torch.from_numpy(matrix @ dense.detach().numpy())

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[None, torch.Tensor]:
        return None, torch.from_numpy(context.matrix.T @ gradients[0].numpy())
