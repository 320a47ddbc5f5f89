"""Write a model, with its preprocessing, as a SavedModel that needs only TensorFlow."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the experiment")
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new folder, or an earlier export")
    parser.add_argument("--rev", help="use the model of this commit, branch, tag or DVC experiment")


def run(arguments: Namespace) -> None:
    from tensorrail.production.loading import load

    inputs = load(arguments.name, arguments.rev).export(folder := arguments.folder)
    print(f"Wrote {folder}. Its inputs are:")
    for name, spec in inputs.items():
        print(f"  {name!r}: {spec.dtype.name} {spec.shape.as_list()}, named {spec.name} in serving_default")
    # The model must be kept in a variable, or its weights are freed before the call.
    print("To try it:\n\nimport tensorflow as tf")
    print(f"model = tf.saved_model.load({str(folder)!r})")
    blanks = (
        f"{name!r}: tf.zeros({[size or 1 for size in spec.shape]}, tf.{spec.dtype.name})"
        for name, spec in inputs.items()
    )
    print(f"model.predict({{{', '.join(blanks)}}})")
