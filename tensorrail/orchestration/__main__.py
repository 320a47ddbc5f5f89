"""The builder process: `python -m tensorrail.orchestration` with a JSON request."""

import json
import sys
from contextlib import nullcontext

from tensorrail.errors import UserError
from tensorrail.orchestration.events import BuildEvent
from tensorrail.orchestration.stage_forks import stage_forks
from tensorrail.process import long_lived_objects
from tensorrail.workspace.root import root

if __name__ == "__main__":
    request = json.loads(sys.argv[1])
    # A sweep builds its dataset alone, which needs no TensorFlow.
    data_alone = request["targets"] and all(name.startswith("normalize@") for name in request["targets"])
    try:
        with nullcontext() if data_alone else stage_forks(root()) as forks:
            with long_lived_objects():  # DVC loads while TensorFlow does.
                from tensorrail.orchestration.builder import build
            build(forks, **request)
    except (UserError, OSError) as error:
        BuildEvent("finished", text=str(error)).send()
    else:
        BuildEvent("finished").send()
