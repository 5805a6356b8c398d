"""The shapes that are measured: seeded draws from what networks and benchmarks use."""

import math
import random
from typing import Any, Callable, Optional

Shape = dict[str, Any]

BYTES = {"fp8": 1, "int8": 1, "fp16": 2, "bf16": 2, "tf32": 4, "fp32": 4, "fp64": 8, "complex32": 8, "complex64": 16}
# No call should take more than a few milliseconds.
MOST_FLOPS = {"fp8": 4e12, "int8": 2e12, "fp16": 2.3e12, "bf16": 2.3e12, "tf32": 1.2e12, "fp32": 3e11, "fp64": 3e11,
              "complex32": 4e10, "complex64": 4e10}
MOST_BYTES = 1.5e9
WIDTHS = [256, 384, 512, 768, 768, 1024, 1024, 1280, 1536, 2048, 2560, 3072, 4096, 4096, 5120, 8192]


def spread(draw: random.Random, least: int, most: int, step: int = 1) -> int:
    """Even on a logarithmic scale."""
    return max(1, round(math.exp(draw.uniform(math.log(least), math.log(most))) / step)) * step


def gemm_sizes(draw: random.Random) -> tuple[int, int, int, int, str]:
    """Returns m, n, k, the batch, and which of A and B are transposed."""
    use = draw.choices(["square", "layer", "decode", "attention", "any", "odd"], [12, 40, 8, 12, 21, 7])[0]
    layout = draw.choice(["NN", "NN", "TN", "NT", "TT"])
    if use == "square":
        size = draw.choice([2 ** draw.randint(6, 13), spread(draw, 128, 10000, 128), spread(draw, 200, 8000, 200)])
        return size, size, size, 1, layout
    if use in ("layer", "decode"):
        width = draw.choice(WIDTHS)
        other = draw.choice([width, 3 * width, 4 * width, width * 8 // 3 // 128 * 128] * 3 + [32000, 50257, 50304])
        inputs, outputs = (other, width) if other < 32000 and draw.random() < 0.4 else (width, other)
        if use == "decode":
            return outputs, 2 ** draw.randint(0, 6), inputs, 1, "TN"
        tokens = draw.choice([2 ** draw.randint(7, 15), 2 ** draw.randint(10, 15), spread(draw, 128, 32768, 64)])
        return draw.choice([(outputs, tokens, inputs, 1, "TN"), (inputs, tokens, outputs, 1, "NN"),
                            (inputs, outputs, tokens, 1, "NT")])
    if use == "attention":
        length, head, batch = 2 ** draw.randint(5, 11), draw.choice([32, 64, 64, 128]), spread(draw, 4, 512, 4)
        return draw.choice([(length, length, head, batch, "TN"), (head, length, length, batch, "NN"),
                            (head, length, length, batch, "NT")])
    step = 1 if use == "odd" else draw.choice([16, 32, 64])
    m, n, k = (spread(draw, 32, 12000, step) for _ in range(3))
    return m, n, k, 1 if draw.random() < 0.85 else spread(draw, 2, 64), layout


def gemm(draw: random.Random) -> Optional[Shape]:
    kind = draw.choices(list(BYTES), [6, 4, 9, 27, 19, 22, 9, 2, 2])[0]
    m, n, k, batch, layout = gemm_sizes(draw)
    if 2 * m * n * k * batch > MOST_FLOPS[kind] or batch * (m * k + n * k + 2 * m * n) * BYTES[kind] > MOST_BYTES:
        return None
    ending = draw.choices(["none", "add"], [4, 1])[0]
    if BYTES[kind] == 1:
        if batch > 1 or m % 16 or k % 16:
            return None
        layout, ending = "TN", "none"
    elif layout == "TN" and batch == 1 and n > 1 and BYTES[kind] <= 4:
        ending = draw.choices([ending, "bias", "gelu"], [5, 4, 1])[0]
    return {"type": kind, "layout": layout, "m": m, "n": n, "k": k, "batch": batch, "ending": ending}


def vector(draw: random.Random) -> Optional[Shape]:
    routine = draw.choice(["axpy", "scal", "copy", "swap", "dot", "nrm2", "asum", "amax", "gemv_n", "gemv_n", "gemv_t",
                           "gemv_t", "ger", "geam"])
    has_matrix = routine.startswith("ge")
    m, n = (spread(draw, 64, 16384, 16), spread(draw, 64, 16384, 16)) if has_matrix else (spread(draw, 1000, 10**8), 1)
    kind = draw.choice(["fp32", "fp64"])
    return {"routine": routine, "type": kind, "m": m, "n": n} if 3 * m * n * BYTES[kind] < MOST_BYTES else None


def random_numbers(draw: random.Random) -> Optional[Shape]:
    return {"generator": draw.choice(["xorwow", "philox"]), "distribution": draw.choice(["uniform", "normal"]),
            "type": draw.choice(["fp32", "fp32", "fp64"]), "count": spread(draw, 4096, 10**8, 4096)}


def stage(draw: random.Random) -> tuple[int, int]:
    """The side of an image and its channels. A network doubles the channels where it halves the side."""
    level = draw.randint(0, 4)
    side = draw.choice([112, 112, 112, 128, 64, 160, 256]) >> level
    return side, draw.choice([32, 32, 32, 16, 24, 48, 64]) << level


def convolution(draw: random.Random) -> Optional[Shape]:
    side, channels = stage(draw)
    use = draw.choices(["plain", "pointwise", "first", "depthwise", "grouped"], [42, 38, 9, 7, 4])[0]
    c, k, window, stride, groups = channels, channels, 3, draw.choice([1, 1, 1, 2]), 1
    if use == "plain":
        k, window = channels * draw.choice([1, 1, 2]), draw.choice([3] * 9 + [5])
    elif use == "pointwise":
        wide = channels * draw.choice([1, 2, 4, 4])
        (c, k), window = draw.choice([(channels, wide), (wide, channels)]), 1
    elif use == "first":
        c = 3
        side, k, window, stride = draw.choice([(224, 64, 7, 2), (224, 64, 7, 2), (224, 32, 3, 2), (224, 64, 3, 1),
                                               (32, 64, 3, 1), (128, 64, 7, 2), (64, 32, 5, 1), (224, 768, 16, 16)])
    else:
        groups, window = (channels, draw.choice([3, 3, 5, 7])) if use == "depthwise" else (max(2, channels // 16), 3)
    n = draw.choice([1, 4, 8, 16, 32, 32, 64, 64, 128, 128, 256])
    kind = draw.choices(["tf32", "fp16", "bf16", "fp32"], [40, 22, 30, 8])[0]
    outputs = n * k * (side // stride) ** 2
    if (c % groups or 2 * outputs * c // groups * window**2 > MOST_FLOPS[kind] / 3
            or (outputs + n * c * side**2) * BYTES[kind] > MOST_BYTES * 0.6):
        return None
    return {"type": kind, "channels_last": use == "depthwise" or draw.random() < 0.5, "n": n, "c": c, "side": side,
            "k": k, "window": window, "stride": stride, "padding": 0 if window == stride else window // 2,
            "groups": groups}


def batch_norm(draw: random.Random) -> Optional[Shape]:
    side, channels = stage(draw)
    n, c, kind = 2 ** draw.randint(1, 8), channels * draw.choice([1, 1, 2, 4]), draw.choice(["fp32", "fp16"])
    if 3 * n * c * side**2 * BYTES[kind] > 1.7 * MOST_BYTES:
        return None
    return {"type": kind, "channels_last": draw.random() < 0.5, "n": n, "c": c, "side": side}


def attention(draw: random.Random) -> Optional[Shape]:
    batch, heads = 2 ** draw.randint(0, 6), draw.choice([4, 8, 12, 12, 16, 16, 32])
    queries = draw.choice([128, 197, 256, 512, 512, 1024, 1024, 2048, 2048, 4096, 8192, spread(draw, 128, 8192, 64)])
    causal = draw.random() < 0.5
    keys = queries if causal or draw.random() < 0.8 else spread(draw, 64, 4096, 64)
    head = draw.choice([32, 64, 64, 64, 64, 80, 96, 128, 128, 128])
    width = batch * heads * head
    if 4 * width * queries * keys > 1.2e12 or 16 * width * max(queries, keys) > MOST_BYTES:
        return None
    extra = draw.choices(["none", "dropout", "none" if causal else "bias"], [75, 13, 12])[0]
    return {"type": draw.choice(["bf16", "bf16", "fp16"]), "batch": batch, "heads": heads, "queries": queries,
            "keys": keys, "head": head, "causal": causal, "extra": extra}


# For each kind of call: how a shape is drawn, how many are, and the passes that are timed on each.
KINDS: dict[str, tuple[Callable[[random.Random], Optional[Shape]], int, list[str]]] = {
    "gemm": (gemm, 3200, ["forward"]),
    "vector": (vector, 420, ["forward"]),
    "random": (random_numbers, 80, ["forward"]),
    "convolution": (convolution, 700, ["forward", "data", "filter"]),
    "batch_norm": (batch_norm, 200, ["forward", "backward", "inference"]),
    "attention": (attention, 200, ["forward", "backward"]),
}


def shapes(kind: str) -> list[Shape]:
    """No two are the same."""
    make, count, _ = KINDS[kind]
    draw = random.Random(kind)
    found: list[Shape] = []
    while len(found) < count:
        shape = make(draw)
        if shape and shape not in found:
            found.append(shape)
    return found
