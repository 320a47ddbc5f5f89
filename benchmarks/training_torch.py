"""PyTorch's seconds a step, for benchmarks/training.py: `python -m benchmarks.training_torch CASE`."""

import sys
import time

import torch
from torch import nn

from benchmarks.training_cases import CASES, ROUNDS, Case


class Recurrent(nn.Module):
    def __init__(self, case: Case, channels: int) -> None:
        super().__init__()
        units = case.model["units"]
        self.layers = getattr(nn, case.model["kind"].upper())(
            channels, units[0], len(units), batch_first=True
        )
        self.every_step = case.every_step

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        outputs, _ = self.layers(inputs)
        return outputs if self.every_step else outputs[:, -1]


def build(case: Case) -> nn.Module:
    model = case.model
    layers: list[nn.Module] = []
    dropout = [nn.Dropout(model["dropout"])] if "dropout" in model else []
    if model["kind"] in ("lstm", "gru"):
        if "input_units" in model:
            layers += [nn.LazyLinear(model["input_units"]), *dropout]
        layers.append(Recurrent(case, model.get("input_units", case.input_shape[-1])))
    else:
        for filters in model.get("filters", []):
            layers += [
                nn.LazyConv2d(filters, model["kernel_size"], padding="same"),
                nn.ReLU(),
                nn.MaxPool2d(2),
            ]
        layers.append(nn.Flatten())
        for units in model["units"]:
            layers += [nn.LazyLinear(units), nn.ReLU(), *dropout]
    return nn.Sequential(*layers, nn.LazyLinear(case.classes or 1))


def seconds_per_step(case: Case, threads: int) -> float:
    torch.set_num_threads(threads)
    inputs, targets = map(torch.from_numpy, case.data())
    if inputs.ndim == 4:
        inputs = inputs.permute(0, 3, 1, 2)
    size = case.train["batch_size"]
    batches = list(
        zip(inputs.split(size), (targets.long() if case.classes else targets).split(size), strict=True)
    )
    model = build(case)
    model(batches[0][0])
    if inputs.ndim == 4:
        model = model.to(memory_format=torch.channels_last)
    optimizer = getattr(torch.optim, case.train["optimizer"].title())(
        model.parameters(), case.train["learning_rate"], weight_decay=case.train.get("l2", 0), fused=True
    )
    loss = nn.CrossEntropyLoss() if case.classes else nn.MSELoss()
    seconds = []
    for _ in range(1 + ROUNDS):
        start = time.perf_counter()
        for batch_inputs, batch_targets in batches:
            optimizer.zero_grad()
            loss(model(batch_inputs), batch_targets).backward()
            optimizer.step()
        seconds.append(time.perf_counter() - start)
    return min(seconds[1:]) / case.steps


if __name__ == "__main__":
    print(min(seconds_per_step(CASES[sys.argv[1]], threads) for threads in {1, torch.get_num_threads()}))
