"""Which columns had moved in the data of the latest issue."""

from dataclasses import dataclass, field

from tensorrail.production.monitoring.record import current_issue, read_issues

NAMED, REMEMBERED = 5, 4


@dataclass(frozen=True)
class Drift:
    """`how` has a clause for each column that moved. `earlier` has those of a few issues before, by date."""

    summary: str
    how: dict[str, str] = field(default_factory=dict)
    tested: bool = False
    earlier: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def moved(self) -> list[str]:
        return list(self.how)


def drift(name: str) -> Drift:
    if not (issue := current_issue(name)):
        return Drift("Drift was not tested, as nothing has been issued.")
    if issue.drift is None:
        why = "the history is too short" if issue.origin else "the model was promoted without its data"
        return Drift(f"Drift was not tested, as {why}.")
    issues = read_issues(name)
    before = issues[: issues.index(issue)][-REMEMBERED:]
    # A series is compared with its own past, so a shift soon stops showing. A table's goes on showing.
    earlier = {each.origin: each.drift for each in before if each.drift and each.origin}
    earlier.pop(str(issue.origin), None)
    if not issue.drift:
        return Drift("No column has moved by an amount that matters.", {}, True, earlier)
    clauses = [f"{column!r} {how}" for column, how in issue.drift.items()]
    more = f"; and {len(clauses) - NAMED:,} more" * (len(clauses) > NAMED)
    return Drift(f"Drift: {'; '.join(clauses[:NAMED])}{more}.", issue.drift, True, earlier)
