"""AutoGluon's side of `benchmarks.tables`. It runs in an environment of its own, with its defaults."""

import sys
import tempfile
import time

import pandas as pd
from autogluon.tabular import TabularPredictor


def main(train: str, question: str, answer: str, target: str, task: str) -> None:
    """Writes the predictions to `answer`, and prints the processor seconds of the fit alone."""
    rows, asked = (pd.read_csv(path, keep_default_na=False, na_values=[""]) for path in (train, question))
    classes = task == "classification"
    kind = "regression" if not classes else "binary" if rows[target].nunique() == 2 else "multiclass"
    with tempfile.TemporaryDirectory() as folder:
        model = TabularPredictor(target, kind, "log_loss" if classes else "rmse", folder, verbosity=0)
        start = time.process_time()
        model.fit(rows, num_cpus=1)
        print(time.process_time() - start)
        if classes:
            model.predict_proba(asked).add_prefix("probability_").to_csv(answer, index=False)
        else:
            model.predict(asked).rename("prediction").to_csv(answer, index=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
