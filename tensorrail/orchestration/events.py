"""What the builder process tells its parent, as one line of JSON each."""

import json
from typing import Literal, NamedTuple

Kind = Literal[
    "waiting", "planned", "started", "line", "done", "cached", "failed", "skipped", "stale", "finished"
]
ENDINGS = ("done", "cached", "failed", "skipped")
LAST_STAGE = "evaluate@"  # With an experiment's name, the stage that completes it.


class BuildEvent(NamedTuple):
    """Every stage is first `planned`, with the stages it reads from, and then reaches one of `ENDINGS`.

    `waiting`, `stale` and `finished` name no stage. The text of `stale` is an experiment that is stale after
    the build, and that of `finished` is the error, if one ended the build.
    """

    kind: Kind
    stage: str = ""
    text: str = ""
    upstream: tuple[str, ...] = ()

    def send(self) -> None:
        print(json.dumps(self), flush=True)
