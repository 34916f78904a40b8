import pytest
import torch

from amr_gs_allen.errors import AmrError
from amr_gs_allen.training.lbfgs import Objective, hold_out, minimize


@pytest.mark.parametrize("regularizer", [None, 0.1, 5.0])
def test_minimize_agrees_with_the_closed_form_of_ridge_regression(regularizer):
    torch.manual_seed(0)
    x, y, start = (torch.randn(shape).double() for shape in [(30, 4), (30,), (4,)])
    weights = torch.nn.Parameter(start.clone())
    minimize(Objective([weights], lambda: (x @ weights - y).square().sum() / 2), regularizer, 100)
    ridge = torch.eye(4).double() / (regularizer or torch.inf)
    expected = torch.linalg.solve(x.T @ x + ridge, x.T @ y + ridge @ start)
    torch.testing.assert_close(weights.detach(), expected, atol=1e-4, rtol=0)


def test_a_loss_that_is_not_finite_is_an_error():
    weights = torch.nn.Parameter(torch.zeros(1))
    with pytest.raises(AmrError, match="not finite"):
        minimize(Objective([weights], lambda: weights.log().sum()), None, 5)


@pytest.mark.parametrize(
    ("dev", "size", "expected"),
    [
        ("", 1, ("abcdefghi", "j")),
        ("", 900, ("abcdefgh", "ij")),
        ("abcdefghij", 900, ("abcdefgh", "ij")),
        ("JIHGFEDCBAx", 900, ("abcdefgh", "ij")),
        ("xy", 900, ("abcdefghij", "xy")),
        ("Cx", 900, ("abdefghij", "Cx")),
    ],
)
def test_held_out_examples_are_never_trained_on(dev, size, expected):
    assert tuple(map("".join, hold_out("abcdefghij", dev, str.lower, size))) == expected


def test_one_example_cannot_be_split():
    with pytest.raises(AmrError, match="too few"):
        hold_out("aaa", "", str, 900)
