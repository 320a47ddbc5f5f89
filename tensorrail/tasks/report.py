"""The part of a report that every task shares, and the register of the rest."""

from collections.abc import Callable

from tensorrail.data.storage.dataset import Dataset
from tensorrail.data.storage.windows import Windows
from tensorrail.evaluation import significance
from tensorrail.evaluation.learning import learning_curves
from tensorrail.evaluation.report import Findings, Report
from tensorrail.models.predictor import Model
from tensorrail.settings.experiment import Evaluate
from tensorrail.tasks.scoring import judge
from tensorrail.tasks.series import report
from tensorrail.tasks.tables import classification, regression

REPORTERS: dict[str, Callable[[Findings, Report], None]] = {
    "regression": regression.add_to,
    "classification": classification.add_to,
    "forecasting": report.add_to,
}


def build_report(model: Model, dataset: Dataset, windows: Windows, settings: Evaluate) -> Report:
    test = judge(model, dataset, windows.test)
    rule = min(test.rules, key=lambda name: test.losses(test.rules[name]).sum())
    scores, baseline = test.scores, test.measure(test.rules[rule])
    gains = test.losses(test.rules[rule]) - test.losses(test.predicted)
    chance = significance.p_value(gains, test.overlap)
    verdict = significance.verdict(gains, chance)
    metrics = {
        "validation": judge(model, dataset, windows.validation).scores,
        "test": scores,
        "baseline": {**baseline, "rule": rule},
        "comparison": {"verdict": verdict} | ({} if chance is None else {"p_value": round(chance, 4)}),
    }
    leading = next(iter(scores))
    summary = f"test {leading} {scores[leading]:.4g} against {baseline[leading]:.4g} for {rule}: {verdict}"
    if chance is not None:
        summary += f", {'by more than' if chance < significance.LEVEL else 'to within'} chance"
        summary += " (p < 0.001)" if chance < 0.001 else f" (p = {chance:.2g})"
    report = Report(summary, metrics, plots={"learning": learning_curves(model.card)})
    REPORTERS[dataset.meaning.task](Findings(model, dataset, settings, windows.test, test, rule), report)
    return report
