"""Train recipes on several seeds with the stages' own code, and print their test scores.

python -m benchmarks.recipes [NAME...] [--seeds N] [--mnist FOLDER] [--epochs N]
"""

import time
from argparse import ArgumentParser

from tensorrail import process
from tensorrail.custom.files import used_files
from tensorrail.data.sources.load import load_source
from tensorrail.settings.experiment import load_params
from tensorrail.tasks.cases import list_cases
from tensorrail.tasks.preparation import prepare
from tensorrail.tasks.scoring import held_out, leading_metric
from tensorrail.workspace import paths
from tensorrail.workspace.root import root


def main() -> None:
    process.claim()
    from tensorrail.models.learning import learn

    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--mnist", help="a folder of idx files to use in place of the sample")
    parser.add_argument("--epochs", type=float, help="train for this long instead")
    arguments, params = parser.parse_args(), load_params(root() / paths.PARAMS)
    length = {"epochs": arguments.epochs, "steps": None} if arguments.epochs else {}
    print("| Experiment | Metric | Each seed | Training time |\n|---|---|---|---|")
    for name in arguments.names or params.experiments:
        experiment = params.experiments[name]
        settings = params.datasets[experiment.dataset]
        source = settings.source
        if arguments.mnist and source.kind == "mnist":
            source = source.model_copy(update={"path": arguments.mnist})
        dataset = prepare(load_source(source, note=lambda _: None), settings.split, settings.normalize)
        windows, scores, seconds = list_cases(dataset, experiment.window), [], 0.0
        files = used_files(root(), experiment.model_dump())
        for seed in range(1, arguments.seeds + 1):
            start = time.perf_counter()
            train = experiment.train.model_copy(update={"seed": seed, **length})
            predictor = learn(dataset, windows, experiment.model_copy(update={"train": train}), files)
            seconds += (time.perf_counter() - start) / arguments.seeds
            cases = held_out(predictor.card, dataset, windows.test)
            metric = leading_metric(predictor.card, experiment.evaluate)
            score = cases.scores(predictor.answer_cases(dataset, cases.rows), metric)[metric]
            scores.append(f"{score:.4g}")
        print(f"| `{name}` | {metric} | {', '.join(scores)} | {seconds:.1f} s |", flush=True)


if __name__ == "__main__":
    main()
