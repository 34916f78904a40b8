"""The M-estimator's loss, for p(x, y) ∝ q0(x, y)·exp(w·f(x, y)). It knows nothing of chunks."""

from typing import TYPE_CHECKING

import torch

from amr_gs_allen.chunking.sparse import multiply

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_EXPONENT_CAP = 30.0


def m_estimation_loss(
    weights: torch.Tensor, counts: "csr_array", expectations: torch.Tensor
) -> torch.Tensor:
    """mean_i exp(−w·f_i) + w·E_q0[f], where row i of `counts` is f_i.

    Far beyond any minimum, exp goes on along its tangent. The loss stays convex and smooth, and
    a line search that oversteps does not overflow.
    """
    exponents = -multiply(counts, weights)
    capped = exponents.clamp(max=_EXPONENT_CAP)
    return (capped.exp() * (1 + (exponents - capped))).mean() + weights @ expectations
