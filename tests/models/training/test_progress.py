from types import SimpleNamespace

from tensorrail.models.training import progress


def test_a_long_run_logs_a_line_whenever_it_has_been_quiet(monkeypatch, capsys):
    run = SimpleNamespace(step=0, train_loss=[0.5], validation_loss=[])
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: 10 * run.step))
    with progress.show_progress("long", run, 1000) as show:
        for _ in range(7):
            run.step += 1
            show()
    assert capsys.readouterr().out.splitlines() == [f"long: step {n} of 1,000, loss 0.5" for n in (3, 6)]
