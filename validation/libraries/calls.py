"""Makes the operands of a shape, and a function for each pass that queues the library's call on them."""

import ctypes
import functools
from typing import Any, Callable

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from .shapes import Shape

Passes = dict[str, Callable[[], Any]]

# PyTorch's type, the cudaDataType, the cublasComputeType_t, and the type of alpha and beta.
TYPES: dict[str, tuple[Any, int, int, Any]] = {
    "int8": (torch.int8, 3, 72, ctypes.c_int), "fp16": (torch.float16, 2, 68, ctypes.c_float),
    "bf16": (torch.bfloat16, 14, 68, ctypes.c_float), "tf32": (torch.float32, 0, 77, ctypes.c_float),
    "fp32": (torch.float32, 0, 68, ctypes.c_float), "fp64": (torch.float64, 1, 70, ctypes.c_double),
    "complex32": (torch.complex64, 4, 68, ctypes.c_float), "complex64": (torch.complex128, 5, 70, ctypes.c_double)}


def normal(kind: str, *sizes: int) -> Any:
    """Random data, since a GPU runs faster on zeros."""
    if kind == "int8":
        return torch.randint(-128, 128, sizes, dtype=torch.int8, device="cuda")
    if kind == "fp8":
        return normal("bf16", *sizes).to(torch.float8_e4m3fn)
    return torch.randn(sizes, dtype=TYPES[kind][0], device="cuda")


def call(library: str, name: str, *arguments: Any) -> Callable[[], None]:
    function = getattr(ctypes.CDLL(library), name)
    plain = [ctypes.c_void_p(each.data_ptr()) if torch.is_tensor(each) else each for each in arguments]

    def queue(_alive: Any = arguments) -> None:
        if status := function(*plain):
            raise RuntimeError(f"{name} returned {status}")
    return queue


cublas = functools.partial(call, "libcublas.so.13")
curand = functools.partial(call, "libcurand.so.10")


@functools.cache
def handle(has_scalars_on_device: bool) -> ctypes.c_void_p:
    made = ctypes.c_void_p()
    cublas("cublasCreate_v2", ctypes.byref(made))()
    cublas("cublasSetPointerMode_v2", made, int(has_scalars_on_device))()
    return made


def gemm(shape: Shape) -> Passes:
    kind, m, n, k, batch, ending = (shape[key] for key in ("type", "m", "n", "k", "batch", "ending"))
    a, b = normal(kind, batch * m, k), normal(kind, batch * n, k)
    # PyTorch hands these three to cuBLASLt.
    torch.backends.cuda.matmul.allow_tf32 = kind == "tf32"
    if kind == "fp8":
        one = torch.ones((), device="cuda")
        return {"forward": lambda: torch._scaled_mm(b, a.t(), one, one, out_dtype=torch.bfloat16)}
    if ending in ("bias", "gelu"):
        bias = normal(kind, m)
        product = torch.addmm if ending == "bias" else functools.partial(torch._addmm_activation, use_gelu=True)
        return {"forward": lambda: product(bias, b, a.t())}

    _, data, compute, scalar = TYPES[kind]
    c, c_data = (normal("fp32", batch, m, n), 10) if kind == "int8" else (normal(kind, batch, m, n), data)
    alpha, beta = (scalar * 2)(1, 0), (scalar * 2)(0.5 if ending == "add" else 0, 0)
    turn_a, turn_b = (int(letter == "T") for letter in shape["layout"])
    start = [handle(False), turn_a, turn_b, m, n, k, alpha]
    of_a, of_b, of_c = [a, data, k if turn_a else m], [b, data, n if turn_b else k], [beta, c, c_data, m]
    if batch == 1:
        return {"forward": cublas("cublasGemmEx", *start, *of_a, *of_b, *of_c, compute, -1)}
    apart = ctypes.c_longlong
    return {"forward": cublas("cublasGemmStridedBatchedEx", *start, *of_a, apart(m * k), *of_b, apart(n * k), *of_c,
                              apart(m * n), batch, compute, -1)}


def vector(shape: Shape) -> Passes:
    kind, m, n = shape["type"], shape["m"], shape["n"]
    x, y, z = normal(kind, m * n), normal(kind, m * n), normal(kind, m * n if n > 1 else 1)
    one, zero = (TYPES[kind][3] * 1)(0.99), (TYPES[kind][3] * 1)(0)
    arguments = {"axpy": [m, one, x, 1, y, 1], "scal": [m, one, x, 1], "copy": [m, x, 1, y, 1], "swap": [m, x, 1, y, 1],
                 "dot": [m, x, 1, y, 1, z], "nrm2": [m, x, 1, z], "asum": [m, x, 1, z], "amax": [m, x, 1, z],
                 "gemv_n": [0, m, n, one, x, m, y, 1, zero, z, 1], "gemv_t": [1, m, n, one, x, m, y, 1, zero, z, 1],
                 "ger": [m, n, one, x, 1, y, 1, z, m], "geam": [0, 0, m, n, one, x, m, one, y, m, z, m]}
    routine, letter = shape["routine"].split("_")[0], "S" if kind == "fp32" else "D"
    name = f"cublasI{letter.lower()}amax" if routine == "amax" else f"cublas{letter}{routine}"
    gives_number = routine in ("dot", "nrm2", "asum", "amax")
    suffix = "" if routine == "geam" else "_v2"
    return {"forward": cublas(name + suffix, handle(gives_number), *arguments[shape["routine"]])}


@functools.cache
def generator(name: str) -> ctypes.c_void_p:
    made = ctypes.c_void_p()
    curand("curandCreateGenerator", ctypes.byref(made), {"xorwow": 101, "philox": 161}[name])()
    return made


def random(shape: Shape) -> Passes:
    kind, count = shape["type"], shape["count"]
    name = "curandGenerate" + shape["distribution"].title() + ("Double" if kind == "fp64" else "")
    moments = [TYPES[kind][3](0), TYPES[kind][3](1)] if shape["distribution"] == "normal" else []
    numbers = normal(kind, count)
    return {"forward": curand(name, generator(shape["generator"]), numbers, ctypes.c_size_t(count), *moments)}


def images(shape: Shape, *sizes: int) -> Any:
    layout = torch.channels_last if shape["channels_last"] else torch.contiguous_format
    return torch.empty(sizes, dtype=TYPES[shape["type"]][0], device="cuda", memory_format=layout).normal_()


def convolution(shape: Shape) -> Passes:
    torch.backends.cudnn.allow_tf32 = shape["type"] != "fp32"
    x = images(shape, shape["n"], shape["c"], shape["side"], shape["side"])
    w = images(shape, shape["k"], shape["c"] // shape["groups"], shape["window"], shape["window"])
    how = ([shape["stride"]] * 2, [shape["padding"]] * 2, [1, 1], False, [0, 0], shape["groups"])
    if torch._C._select_conv_backend(x, w, None, *how) != torch._C._ConvBackend.Cudnn:
        return {}
    side = (shape["side"] + 2 * shape["padding"] - shape["window"]) // shape["stride"] + 1
    dy = images(shape, shape["n"], shape["k"], side, side)
    return {"forward": lambda: torch.ops.aten.convolution(x, w, None, *how),
            "data": lambda: torch.ops.aten.convolution_backward(dy, x, w, None, *how, [True, False, False]),
            "filter": lambda: torch.ops.aten.convolution_backward(dy, x, w, None, *how, [False, True, False])}


def batch_norm(shape: Shape) -> Passes:
    x, dy = (images(shape, shape["n"], shape["c"], shape["side"], shape["side"]) for _ in range(2))
    scale, bias, mean, variance = (normal("fp32", shape["c"]).abs() for _ in range(4))

    def forward(is_training: bool = True) -> Any:
        return torch.cudnn_batch_norm(x, scale, bias, mean, variance, is_training, 0.1, 1e-5)

    _, saved_mean, saved_variance, reserve = forward()
    return {"forward": forward, "inference": lambda: forward(False),
            "backward": lambda: torch.ops.aten.cudnn_batch_norm_backward(x, dy, scale, mean, variance, saved_mean,
                                                                         saved_variance, 1e-5, reserve)}


def attention(shape: Shape) -> Passes:
    kind, queries, keys = shape["type"], shape["queries"], shape["keys"]
    operands = [normal(kind, shape["batch"], length, shape["heads"], shape["head"]).transpose(1, 2).requires_grad_()
                for length in (queries, keys, keys)]
    bias = normal(kind, shape["batch"], 1, queries, keys) if shape["extra"] == "bias" else None

    def forward() -> Any:
        with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
            return torch.nn.functional.scaled_dot_product_attention(
                *operands, attn_mask=bias, dropout_p=0.1 if shape["extra"] == "dropout" else 0,
                is_causal=shape["causal"])

    result = forward()
    gradient = torch.randn_like(result)
    return {"forward": forward, "backward": lambda: torch.autograd.grad(result, operands, gradient, retain_graph=True)}
