"""Times the forward pass of a small language model's blocks. With the argument `fixed`, its norm is one kernel."""
import sys
import time

import torch
from torch import Tensor, nn

WIDTH = 1024


def plain_norm(x: Tensor) -> Tensor:
    wide = x.float()
    return (wide * torch.rsqrt(wide.square().mean(-1, keepdim=True) + 1e-6)).to(x.dtype)


def fused_norm(x: Tensor) -> Tensor:
    return nn.functional.rms_norm(x, (WIDTH,), eps=1e-6)


norm = fused_norm if sys.argv[1:] == ["fixed"] else plain_norm
with torch.device("cuda"):
    layers = [nn.Linear(WIDTH, WIDTH, dtype=torch.bfloat16) for _ in range(2)]
    tokens = torch.randn(65536, WIDTH, dtype=torch.bfloat16)


def forward(x: Tensor) -> Tensor:
    for layer in layers:
        with torch.cuda.nvtx.range("norm"):
            x = norm(x)
        with torch.cuda.nvtx.range("linear"):
            x = layer(x)
    return x


with torch.no_grad():
    for passes in (2, 20):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(passes):
            forward(tokens)
        torch.cuda.synchronize()
print(f"{(time.perf_counter() - start) / passes * 1e3:.2f} ms a pass")
