import pytest
import torch

from amr_gs_allen.errors import AmrError
from amr_gs_allen.modules.layers import Dropout
from amr_gs_allen.modules.precision import Linear, has_int8, predicting_in

CPU = torch.device("cpu")
needs_int8 = pytest.mark.skipif(not has_int8(CPU), reason="needs an x86 processor")


@pytest.mark.parametrize("rate", [0.1, 0.33])
def test_dropout_drops_its_share_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    dropped = Dropout(rate)(torch.ones(301, 333))
    assert (dropped == 0).float().mean() == pytest.approx(rate, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("precision", ["bf16", pytest.param("int8", marks=needs_int8)])
def test_a_fast_product_is_close_and_follows_new_weights(precision):
    torch.manual_seed(0)
    layer, rows = Linear(96, 40), torch.randn(9, 96) * torch.logspace(-2, 2, 9)[:, None]
    for _ in range(2):
        with predicting_in(precision, CPU):
            fast = layer(rows)
        exact = layer(rows)
        assert ((fast - exact).norm(dim=1) / exact.norm(dim=1)).max() < 0.02
        layer.load_state_dict(Linear(96, 40).state_dict())


@needs_int8
def test_an_int8_row_does_not_depend_on_its_neighbours():
    layer, rows = Linear(96, 40), torch.randn(50, 96) * torch.rand(50, 1) * 100
    with predicting_in("int8", CPU):
        assert torch.equal(layer(rows), torch.cat([layer(row[None]) for row in rows]))


def test_an_unknown_precision_is_named():
    with pytest.raises(AmrError, match="fp8"), predicting_in("fp8", CPU):
        pass
