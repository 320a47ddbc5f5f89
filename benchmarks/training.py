"""Time a training step beside Keras and PyTorch: `python -m benchmarks.training [CASE…]`.

Every contender trains the same model with the same batch and optimizer, on random data that is already in
memory, in a process of its own with every core. A first round pays for tracing and compiling. The figure is
the best of the rounds after it, and none includes validation. The peers work in float32, their default. We
round the factors of large products to bfloat16 on a processor with AVX-512 BF16, which is our default.

- Ours is a whole call of the training loop, shuffling and gathering the batches included. "Start" is
  how much longer its first round takes.
- Keras is `fit` with its defaults, on cached batches. Its best is the fastest of that and of one call for a
  whole round (`steps_per_execution`), with XLA and without. oneDNN is on for those two.
- PyTorch (`pip install torch==2.13.0`) runs eagerly with a fused optimizer, on one thread or all, whichever
  is faster.

With `--overhead` it times instead a run of about 10 s, bare and then with validation on 5,000 cases,
progress, TensorBoard and checkpoints.
"""

import argparse
import os
import subprocess
import sys

from benchmarks.training_cases import CASES

OVERHEAD_SECONDS = 10


def measure(python: str, module: str, *arguments: str, **environment: str) -> list[float]:
    """The numbers on the last line that a contender prints."""
    command = [python, "-m", f"benchmarks.training_{module}", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return [float(word) for word in done.stdout.splitlines()[-1].split()]


def speed_row(name: str, torch_python: str) -> list[str]:
    ours, start = measure(sys.executable, "ours", name, "speed")
    (keras,) = measure(sys.executable, "keras", name, "default")
    tuned = measure(sys.executable, "keras", name, "many", "xla", TF_ENABLE_ONEDNN_OPTS="1")
    (torch,) = measure(torch_python, "torch", name)
    peers = [f"{duration(peer)} ({peer / ours:.2f}×)" for peer in (keras, min(keras, *tuned), torch)]
    return [f"`{name}`", duration(ours), *peers, f"{start:.1f} s"]


def overhead_row(name: str) -> list[str]:
    steps = str(int(OVERHEAD_SECONDS / measure(sys.executable, "ours", name, "speed")[0]))
    bare, full = (measure(sys.executable, "ours", name, mode, steps)[0] for mode in ("bare", "everything"))
    return [f"`{name}`", f"{bare:.1f} s", f"{full:.1f} s", f"{1 - bare / full:.1%}"]


def duration(seconds: float) -> str:
    return f"{seconds * 1e6:,.0f} µs" if seconds < 0.003 else f"{seconds * 1e3:.1f} ms"


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"by default all: {', '.join(CASES)}")
    parser.add_argument("--torch-python", default=sys.executable, help="an interpreter that has PyTorch")
    parser.add_argument("--overhead", action="store_true", help="time what a run does besides its steps")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")

    speed_header = ["Case", "Ours", "Keras", "Keras at its best", "PyTorch", "Start"]
    header = ["Case", "Bare", "With everything", "Share"] if options.overhead else speed_header
    print_row(header)
    print_row(["---"] * len(header))
    for name in options.cases or CASES:
        print_row(overhead_row(name) if options.overhead else speed_row(name, options.torch_python))


if __name__ == "__main__":
    main()
