"""Which columns had moved in the data of the latest issue."""

from dataclasses import dataclass, field

from tensorrail.production.monitoring.record import current_issue

NAMED = 5


@dataclass(frozen=True)
class Drift:
    """`how` has a clause for each column that moved."""

    summary: str
    how: dict[str, str] = field(default_factory=dict)
    tested: bool = False

    @property
    def moved(self) -> list[str]:
        return list(self.how)


def drift(name: str) -> Drift:
    if not (issue := current_issue(name)):
        return Drift("Drift was not tested, as nothing has been issued.")
    if issue.drift is None:
        why = "the history is too short" if issue.origin else "the model was promoted without its data"
        return Drift(f"Drift was not tested, as {why}.")
    if not issue.drift:
        return Drift("No column has moved by an amount that matters.", tested=True)
    clauses = [f"{column!r} {how}" for column, how in issue.drift.items()]
    more = f"; and {len(clauses) - NAMED:,} more" * (len(clauses) > NAMED)
    return Drift(f"Drift: {'; '.join(clauses[:NAMED])}{more}.", issue.drift, True)
