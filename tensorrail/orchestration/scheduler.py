"""Which stage to start next, and with how many cores."""

from collections.abc import Mapping, Sequence


class Scheduler:
    """The stages still to run. The one at the head of the longest chain of work goes first."""

    def __init__(self, upstream: Mapping[str, Sequence[str]], seconds: Mapping[str, float]) -> None:
        """`upstream` lists each stage after those it reads from. Stages that it leaves out are done."""
        self._upstream = upstream
        self._downstream = {
            name: [other for other in upstream if name in upstream[other]] for name in upstream
        }
        chain: dict[str, float] = {}
        for name in reversed(list(upstream)):
            chain[name] = seconds[name] + max((chain[other] for other in self._downstream[name]), default=0)
        self._waiting = sorted(upstream, key=lambda name: -chain[name])
        self._unfinished = set(upstream)

    def take(self) -> str | None:
        """The most urgent stage whose inputs are ready, if there is one."""
        for name in self._waiting:
            if self._unfinished.isdisjoint(self._upstream[name]):
                self._waiting.remove(name)
                return name
        return None

    def share(self, cores: int, jobs: int) -> int:
        """Cores for a stage that starts now. As chains finish, those that are left get more."""
        chains = sum(self._unfinished.isdisjoint(self._downstream[name]) for name in self._unfinished)
        return max(1, cores // min(jobs, chains))

    def finish(self, name: str) -> None:
        self._unfinished.remove(name)

    def abandon(self, name: str) -> list[str]:
        """Give up a failed stage. Returns the stages that can't run without it, upstream first."""
        lost = [name]
        for other, upstream in self._upstream.items():
            if other in self._waiting and not set(lost).isdisjoint(upstream):
                self._waiting.remove(other)
                lost.append(other)
        self._unfinished.difference_update(lost)
        return lost[1:]
