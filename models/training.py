"""What the networks share: their building blocks, a resumable training loop, and the export."""

import argparse
import math
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

MODELS = Path(__file__).parent
REPORT_EVERY = 200  # steps


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    padding = (dilation * (size - 1) + 2 - stride) // 2
    layer = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, channels: int, dilation: int = 1) -> None:
        super().__init__()
        self.change = convolution(channels, channels, dilation=dilation)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.change(features)


def options(description: str | None, steps: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--work", type=Path, default=MODELS / "work", help="for checkpoints and drawn pictures")
    chosen = parser.parse_args()
    chosen.work.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    torch.set_num_threads(chosen.threads)
    torch.manual_seed(chosen.seed)
    return chosen


def train(network: nn.Module, losses: Callable[[int], Tensor], steps: int, checkpoint: Path, rate: float) -> None:
    """Minimize the sum of `losses(step)`, going on from `checkpoint` if it exists."""
    network.to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.04, fused=True)
    first, recent = 0, []
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        first = saved["step"]
    for step in range(first, steps):
        for group in optimizer.param_groups:
            group["lr"] = rate * min((step + 1) / 200, 1, 1.5 * (1 - step / steps))
        parts = losses(step)
        optimizer.zero_grad()
        parts.sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 4)
        optimizer.step()
        recent.append(parts.detach().numpy())
        if (step + 1) % REPORT_EVERY == 0 or step + 1 == steps:
            means = np.mean(recent, axis=0)
            assert math.isfinite(means.sum())
            print(f"step {step + 1}: losses {means.round(3)}, {time.process_time():.0f} s", flush=True)
            recent.clear()
            state = {"network": network.state_dict(), "optimizer": optimizer.state_dict(), "step": step + 1}
            torch.save(state, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)


def mixed_precision(wanted: bool = True) -> torch.autocast:
    """bfloat16 trains about twice as fast where the processor has it, and far slower where it has not."""
    return torch.autocast("cpu", torch.bfloat16, enabled=wanted and torch.cpu._is_avx512_bf16_supported())


def export(network: nn.Module, examples: dict[str, Tensor], path: Path, outputs: list[str], free: list[int]) -> None:
    """Write a network in ONNX. The `free` axes of its inputs and outputs may have any length."""
    axes = {name: {axis: f"{name}_{axis}" for axis in free} for name in (*examples, *outputs)}
    torch.onnx.export(
        network.eval(),
        tuple(examples.values()),
        path,
        input_names=list(examples),
        output_names=outputs,
        dynamic_axes=axes,
        dynamo=False,
    )
