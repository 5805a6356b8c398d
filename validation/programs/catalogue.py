"""Small PyTorch programs, each `tuning` or `held_out`. Only the first kind may be looked at to improve the model.

A program makes its inputs and returns the step to capture. Its name starts with its group.
"""
from typing import Any, Callable

import torch
import torch.nn.functional as F
from torch import bfloat16, float16, float32, float64, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

import triton_programs

Step = Callable[[], Any]
Program = Callable[[], Step]
PROGRAMS: dict[str, tuple[str, Program]] = {}


def tuning(program: Program) -> Program:
    PROGRAMS[program.__name__] = ("tuning", program)
    return program


def held_out(program: Program) -> Program:
    PROGRAMS[program.__name__] = ("held_out", program)
    return program


def normal(*shape: int, dtype: Any = bfloat16, grad: bool = False) -> Any:
    return torch.randn(shape, device="cuda", dtype=dtype, requires_grad=grad)


def indices(below: int, *shape: int) -> Any:
    return torch.randint(below, shape, device="cuda")


def applied(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Step:
    return lambda: function(*arguments, **keywords)


def with_backward(function: Callable[..., Any], *arguments: Any) -> Step:
    gradient = torch.randn_like(function(*arguments))
    return lambda: torch.autograd.grad(function(*arguments), [a for a in arguments if a.requires_grad], gradient)


def attention(backend: Any, causal: bool = False) -> Callable[..., Any]:
    def attend(query: Any, key: Any, value: Any) -> Any:
        with sdpa_kernel(backend):
            return F.scaled_dot_product_attention(query, key, value, is_causal=causal)
    return attend


def channels_last(*shape: int, dtype: Any = bfloat16, grad: bool = False) -> Any:
    return normal(*shape, dtype=dtype).contiguous(memory_format=torch.channels_last).requires_grad_(grad)


def training(model: Any, batch: Any, labels: Any, optimizer: Any) -> Step:
    def step() -> None:
        optimizer.zero_grad()
        F.cross_entropy(model(batch), labels).backward()
        optimizer.step()
    return step


@tuning
def gemm_bf16_wide() -> Step:
    return applied(F.linear, normal(2048, 3072), normal(8192, 3072))


@held_out
def gemm_f16_tall() -> Step:
    return applied(torch.mm, normal(12288, 1536, dtype=float16), normal(1536, 2560, dtype=float16))


@tuning
def gemm_f16_small() -> Step:
    return applied(torch.mm, normal(1280, 2048, dtype=float16).t(), normal(1280, 1792, dtype=float16))


@held_out
def gemm_bf16_decode() -> Step:
    return applied(F.linear, normal(48, 5120), normal(13824, 5120))


@tuning
def gemm_f32_batched() -> Step:
    return applied(torch.bmm, normal(24, 384, 512, dtype=float32), normal(24, 512, 384, dtype=float32))


@held_out
def gemm_f32_flat() -> Step:
    return applied(torch.mm, normal(3072, 640, dtype=float32), normal(640, 1536, dtype=float32))


@tuning
def gemm_int8() -> Step:
    left, right = (indices(100, 3072, 2048).to(torch.int8) - 50 for _ in range(2))
    return applied(torch._int_mm, left, right.t())


@held_out
def gemm_fp8() -> Step:
    left, right = (normal(rows, 6144).to(torch.float8_e4m3fn) for rows in (2560, 5120))
    one = torch.ones((), device="cuda")
    return applied(torch._scaled_mm, left, right.t(), one, one, out_dtype=bfloat16)


@tuning
def gemm_complex() -> Step:
    return applied(torch.mm, normal(1024, 768, dtype=torch.complex64), normal(768, 1280, dtype=torch.complex64))


@held_out
def gemm_f64() -> Step:
    return applied(torch.mm, normal(1536, 1024, dtype=float64), normal(1024, 2304, dtype=float64))


@tuning
def attention_flash_causal() -> Step:
    return applied(attention(SDPBackend.FLASH_ATTENTION, True), *(normal(2, 12, 3072, 64) for _ in range(3)))


@held_out
def attention_flash_backward() -> Step:
    return with_backward(attention(SDPBackend.FLASH_ATTENTION), *(normal(6, 8, 768, 96, grad=True) for _ in range(3)))


@tuning
def attention_cudnn_short() -> Step:
    return applied(attention(SDPBackend.CUDNN_ATTENTION), *(normal(24, 12, 512, 64, dtype=float16) for _ in range(3)))


@held_out
def attention_cudnn_causal() -> Step:
    return applied(attention(SDPBackend.CUDNN_ATTENTION, True), *(normal(1, 20, 3584, 128) for _ in range(3)))


@tuning
def attention_efficient() -> Step:
    return applied(attention(SDPBackend.EFFICIENT_ATTENTION), *(normal(4, 10, 1024, 64) for _ in range(3)))


@held_out
def attention_unfused() -> Step:
    query, key, value = (normal(8, 12, 640, 64) for _ in range(3))
    return lambda: torch.softmax(query @ key.transpose(2, 3), -1) @ value


@tuning
def convolution_strided() -> Step:
    return applied(F.conv2d, channels_last(48, 128, 56, 56), channels_last(256, 128, 3, 3), stride=2, padding=1)


@held_out
def convolution_5x5_backward() -> Step:
    image, weight = (channels_last(*shape, dtype=float16, grad=True) for shape in ((24, 96, 40, 40), (192, 96, 5, 5)))
    return with_backward(lambda x, w: F.conv2d(x, w, padding=2), image, weight)


@tuning
def convolution_transposed() -> Step:
    return applied(F.conv_transpose2d, channels_last(32, 256, 24, 24), channels_last(256, 128, 4, 4), stride=2)


@held_out
def convolution_1d() -> Step:
    return applied(F.conv1d, normal(16, 384, 3000, dtype=float16), normal(384, 384, 3, dtype=float16), padding=1)


@tuning
def operator_gated_silu() -> Step:
    gate, value = normal(3072, 7168), normal(3072, 7168)
    return lambda: F.silu(gate) * value


@held_out
def operator_broadcast() -> Step:
    values, scale = normal(96, 320, 768, dtype=float32), normal(320, 1, dtype=float32)
    return lambda: torch.sigmoid(values * scale)


@tuning
def operator_in_l2() -> Step:
    values = normal(3 << 20, dtype=float32)
    return lambda: torch.erfinv(torch.tanh(values))


@held_out
def operator_permute() -> Step:
    values = normal(24, 1024, 16, 64, dtype=float16)
    return lambda: values.permute(0, 2, 1, 3).contiguous()


@tuning
def operator_max_pool() -> Step:
    return applied(F.max_pool2d, channels_last(32, 64, 112, 112), 3, 2, 1)


@held_out
def operator_upsample() -> Step:
    return applied(F.interpolate, channels_last(8, 96, 64, 64, dtype=float32), scale_factor=2, mode="bilinear")


@tuning
def operator_group_norm() -> Step:
    return applied(F.group_norm, normal(16, 320, 64, 64), 32, normal(320), normal(320))


@held_out
def operator_rms_norm_backward() -> Step:
    return with_backward(lambda x, w: F.rms_norm(x, (3072,), w), normal(6144, 3072, grad=True), normal(3072, grad=True))


@tuning
def operator_row_variance() -> Step:
    return applied(torch.var_mean, normal(12288, 2560, dtype=float32), 1)


@held_out
def operator_argmax() -> Step:
    return applied(torch.argmax, normal(768, 50304, dtype=float16), 1)


@tuning
def operator_log_softmax() -> Step:
    return applied(torch.log_softmax, normal(20480, 768, dtype=float32), 1)


@held_out
def operator_batch_norm() -> Step:
    return applied(F.batch_norm, normal(48, 192, 40, 40, dtype=float32), None, None, training=True)


@tuning
def irregular_gather() -> Step:
    return applied(torch.take, normal(1 << 25, dtype=float32), indices(1 << 25, 1 << 20))


@held_out
def irregular_embedding_bag() -> Step:
    return applied(F.embedding_bag, indices(400_000, 2048, 32), normal(400_000, 128, dtype=float32))


@tuning
def irregular_index_select() -> Step:
    return applied(torch.index_select, normal(60_000, 640), 0, indices(60_000, 30_000))


@held_out
def irregular_row_scan() -> Step:
    return applied(torch.cumsum, normal(6144, 2048, dtype=float32), 1)


@tuning
def irregular_sort_rows() -> Step:
    return applied(torch.sort, normal(4096, 512, dtype=float32))


@held_out
def irregular_scatter_add() -> Step:
    where = indices(4096, 2048, 1).expand(2048, 1024)
    return applied(normal(4096, 1024, dtype=float32).scatter_add_, 0, where, normal(2048, 1024, dtype=float32))


@tuning
def fft_real_rows() -> Step:
    return applied(torch.fft.rfft, normal(8192, 2048, dtype=float32))


@held_out
def fft_volume() -> Step:
    return applied(torch.fft.fftn, normal(192, 192, 192, dtype=torch.complex64))


@tuning
def compiled_rotary() -> Step:
    def rotate(values: Any, angles: Any) -> Any:
        first, second = values.chunk(2, -1)
        cos, sin = angles.cos(), angles.sin()
        return torch.cat((first * cos - second * sin, second * cos + first * sin), -1)
    return applied(torch.compile(rotate), normal(4, 24, 2048, 128), normal(2048, 64))


@held_out
def compiled_masked_softmax() -> Step:
    function = torch.compile(lambda scores, mask: torch.softmax(scores * 0.125 + mask, -1))
    return applied(function, normal(24, 1024, 1024), normal(1024, 1024))


@tuning
def compiled_column_squares() -> Step:
    function = torch.compile(lambda left, right: ((left - right) ** 2).mean(0))
    return applied(function, normal(6144, 3072, dtype=float32), normal(6144, 3072, dtype=float32))


@held_out
def compiled_quantize() -> Step:
    def quantize(values: Any) -> Any:
        scale = values.abs().amax(1, keepdim=True).float() / 127
        return (values / scale).round().to(torch.int8), scale
    return applied(torch.compile(quantize), normal(10240, 4096))


@tuning
def triton_matmul_square() -> Step:
    return applied(triton_programs.matmul, normal(3072, 3072), normal(3072, 3072), tile=(128, 256, 64), warps=8)


@held_out
def triton_matmul_flat() -> Step:
    left, right = normal(5120, 1024, dtype=float16), normal(1024, 3584, dtype=float16)
    return applied(triton_programs.matmul, left, right, tile=(128, 128, 32), warps=4)


@tuning
def triton_attention_full() -> Step:
    return applied(triton_programs.attention, *(normal(40, 1536, 64) for _ in range(3)), causal=False, rows=128)


@held_out
def triton_attention_causal() -> Step:
    return applied(triton_programs.attention, *(normal(24, 2560, 128) for _ in range(3)), causal=True, rows=64)


@tuning
def step_perceptron() -> Step:
    layers = [layer for _ in range(2) for layer in (nn.Linear(2048, 2048), nn.LayerNorm(2048), nn.GELU())]
    model = nn.Sequential(*layers, nn.Linear(2048, 1000)).to("cuda", bfloat16)
    return training(model, normal(6144, 2048), indices(1000, 6144), torch.optim.AdamW(model.parameters(), fused=True))


@held_out
def step_convolutional() -> Step:
    layers = []
    for width in (64, 128):
        layers += [nn.Conv2d(width, 2 * width, 3, padding=1, bias=False), nn.BatchNorm2d(2 * width), nn.ReLU()]
    model = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(256, 200))
    model = model.to("cuda", bfloat16, memory_format=torch.channels_last)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    return training(model, channels_last(64, 64, 32, 32), indices(200, 64), optimizer)
