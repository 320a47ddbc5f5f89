"""Write a model, with its preprocessing, as a SavedModel that needs only TensorFlow."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tensorrail.errors import UserError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the experiment")
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new folder, or an earlier export")
    parser.add_argument("--rev", help="use the model of this commit, branch, tag or DVC experiment")


def run(arguments: Namespace) -> None:
    from tensorrail.production.loading import load_model

    folder = arguments.folder
    if folder.exists() and any(folder.iterdir()) and not (folder / "saved_model.pb").exists():
        raise UserError(f"{folder} holds other files; name a new folder")
    model = load_model(arguments.name, arguments.rev)

    from tensorrail.production.export import export

    inputs = export(model, folder)
    print(f"Wrote {folder}. `tf.saved_model.load({str(folder)!r}).predict(inputs)` takes a dict of:")
    for name, spec in inputs.items():
        print(f"  {name!r}: {spec.dtype.name} {spec.shape.as_list()}, named {spec.name} in serving_default")
