"""Training steps of a transformer and a ResNet, as an ordinary PyTorch program. Run it on a GPU and under smsp run.

    python steps.py transformer|resnet loss    prints the first losses at a small size
    python steps.py transformer|resnet time    prints the time of a step at a size that keeps an H100 busy
"""
import sys
import time
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

Step = Callable[[], Tensor]


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.before_attention = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)
        self.mlp = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(),
                                 nn.Linear(4 * width, width), nn.Dropout(0.1))

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.qkv(self.before_attention(x)).unflatten(-1, (3, -1, 64)).permute(2, 0, 3, 1, 4)
        # PyTorch's releases differ in their default, and both sides must run the same program.
        with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
            attended = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.out(attended.transpose(1, 2).flatten(2))
        return x + self.mlp(x)


class Residual(nn.Module):
    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        stride = after // before
        self.body = nn.Sequential(convolution(before, after, 3, stride), nn.ReLU(True), convolution(after, after, 3, 1))
        self.skip = convolution(before, after, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(self.body(x) + self.skip(x))


def convolution(before: int, after: int, size: int, stride: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(before, after, size, stride, size // 2, bias=False), nn.BatchNorm2d(after))


def training(model: nn.Module, optimizer: torch.optim.Optimizer, inputs: Tensor, targets: Tensor) -> Step:
    def step() -> Tensor:
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16):
            loss = F.cross_entropy(model(inputs).flatten(0, -2), targets.flatten())
        loss.backward()
        optimizer.step()
        return loss
    return step


def transformer(is_large: bool) -> Step:
    words, width, layers, batch, length = (32000, 1024, 8, 16, 1024) if is_large else (512, 128, 2, 4, 64)
    model = nn.Sequential(nn.Embedding(words, width), *(Layer(width) for _ in range(layers)), nn.LayerNorm(width),
                          nn.Linear(width, words))
    inputs, targets = torch.randint(words, (2, batch, length))
    return training(model, torch.optim.AdamW(model.parameters(), 1e-3), inputs, targets)


def resnet(is_large: bool) -> Step:
    """ResNet-18."""
    classes, width, batch, size = (1000, 64, 256, 224) if is_large else (10, 8, 16, 64)
    widths = [width << stage for stage in (0, 0, 0, 1, 1, 2, 2, 3, 3)]
    model = nn.Sequential(convolution(3, width, 7, 2), nn.ReLU(True), nn.MaxPool2d(3, 2, 1),
                          *map(Residual, widths, widths[1:]), nn.AdaptiveAvgPool2d(1), nn.Flatten(),
                          nn.Linear(widths[-1], classes)).to(memory_format=torch.channels_last)
    images = torch.randn(batch, size, size, 3).permute(0, 3, 1, 2)
    optimizer = torch.optim.SGD(model.parameters(), 0.002, momentum=0.9)
    return training(model, optimizer, images, torch.randint(classes, (batch,)))


def main(name: str, figure: str) -> None:
    torch.manual_seed(0)
    with torch.device("cuda"):
        step = {"transformer": transformer, "resnet": resnet}[name](figure == "time")
    if figure == "loss":
        print(name, "losses:", *(f"{step().item():.4f}" for _ in range(3)))
        return
    for steps in (3, 10):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(steps):
            step()
        torch.cuda.synchronize()
    print(f"{name} step: {(time.perf_counter() - start) / steps * 1e3:.2f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
