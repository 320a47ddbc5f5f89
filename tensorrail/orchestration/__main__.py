"""The builder process: `python -m tensorrail.orchestration` with a JSON request."""

import json
import sys

from tensorrail.errors import UserError
from tensorrail.orchestration.events import BuildEvent
from tensorrail.orchestration.fork_server import fork_server
from tensorrail.process import long_lived_objects
from tensorrail.workspace.root import root

if __name__ == "__main__":
    try:
        with fork_server(root()) as forks:
            with long_lived_objects():  # DVC loads while TensorFlow does.
                from tensorrail.orchestration.builder import build
            build(forks, **json.loads(sys.argv[1]))
    except (UserError, OSError) as error:
        BuildEvent("finished", text=str(error)).send()
    else:
        BuildEvent("finished").send()
