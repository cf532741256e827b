"""Multiplies by a frozen matrix in int8, forwards and backwards, which takes a processor half the time of float32."""

from typing import Any

import torch
from torch import Tensor

_LARGEST = 63  # seven bits, so that AVX2's sums of two products cannot overflow


class FrozenMatrix:
    def __init__(self, weight: Tensor) -> None:
        self._packed = _packed(weight), _packed(weight.T.contiguous())

    def __call__(self, rows: Tensor, bias: Tensor | None) -> Tensor:
        return _Product.apply(rows, bias, *self._packed)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, bias: Tensor | None, weight: Any, transposed: Any) -> Tensor:
        context.transposed = transposed
        product = _product(rows, weight)
        return product if bias is None else product.add_(bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        return _product(gradient, context.transposed), None, None, None


def _packed(weight: Tensor) -> Any:
    scales = weight.abs().amax(1).clamp(min=1e-8) / _LARGEST
    rounded = torch.quantize_per_channel(weight, scales, torch.zeros(len(weight), dtype=torch.long), 0, torch.qint8)
    return torch.ops.quantized.linear_prepack(rounded, None)


def _product(rows: Tensor, weight: Any) -> Tensor:
    """PyTorch rounds all rows on one scale, so each is brought to the same size first."""
    sizes = rows.abs().amax(1, keepdim=True).clamp(min=1e-20)
    return torch.ops.quantized.linear_dynamic(rows / sizes, weight, False).mul_(sizes)
