"""Write a model, with its preprocessing, as a SavedModel that needs only TensorFlow."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tensorrail.errors import UserError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the experiment")
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new folder, or an earlier export")
    parser.add_argument("--rev", help="use the model of this commit, branch, tag or DVC experiment")
    parser.add_argument("--latest", action="store_true", help="use the latest build, not the model in use")
    parser.add_argument(
        "--numbered", action="store_true", help="write DIR/1, then DIR/2, as TensorFlow Serving expects"
    )


def run(arguments: Namespace) -> None:
    from tensorrail.production import in_use
    from tensorrail.production.loading import load

    name, version_of = arguments.name, in_use.latest_version if arguments.latest else in_use.version
    version = None if arguments.rev else version_of(name)
    predictor = load(name, arguments.rev, arguments.latest)
    if version and version != version_of(name):
        raise UserError(f"the model of {name} changed while it was read; try again")
    from tensorrail.production.export import export, next_numbered

    folder = next_numbered(arguments.folder) if arguments.numbered else arguments.folder
    inputs = export(predictor.final, folder, name, version)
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
