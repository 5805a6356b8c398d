"""What PyTorch leaves to cuBLAS and cuDNN, forward and backward, against FP64 on the CPU."""
import unittest

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.testing import assert_close

HEADS = (2, 4, 64, 32)


def attention(**options):
    def attend(queries, keys, values):
        with sdpa_kernel(SDPBackend.CUDNN_ATTENTION if queries.is_cuda else SDPBackend.MATH):
            return functional.scaled_dot_product_attention(queries, keys, values, **options)

    return attend


class Libraries(unittest.TestCase):
    def check(self, function, *shapes):
        torch.manual_seed(0)
        inputs = [torch.randn(shape).half() for shape in shapes]
        weights = torch.randn(function(*(each.double() for each in inputs)).shape).half()

        def results(convert):
            given = [convert(each).requires_grad_() for each in inputs]
            output = function(*given)
            gradients = torch.autograd.grad(output, given, convert(weights))
            return [each.detach().cpu().double() for each in (output, *gradients)]

        for on_gpu, right in zip(results(torch.Tensor.cuda), results(torch.Tensor.double)):
            assert_close(on_gpu, right, rtol=0, atol=2e-3 * right.abs().max().item())

    def test_batched_products(self):
        self.check(torch.bmm, (3, 32, 64), (3, 64, 16))

    def test_a_convolution_with_groups_and_dilation(self):
        self.check(lambda x, w: functional.conv1d(x, w, groups=2, dilation=2), (2, 8, 20), (16, 4, 3))

    def test_a_transposed_convolution(self):
        self.check(lambda x, w: functional.conv_transpose2d(x, w, stride=2), (2, 8, 5, 5), (8, 4, 3, 3))

    def test_attention_to_more_keys_than_queries(self):
        self.check(attention(), HEADS, (2, 4, 128, 32), (2, 4, 128, 32))

    def test_causal_attention_whose_heads_share_keys(self):
        self.check(attention(is_causal=True, enable_gqa=True), HEADS, (2, 2, 64, 32), (2, 2, 64, 32))
