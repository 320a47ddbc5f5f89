"""Run the user's code from a private copy, and show a mistake in it as the user's own line.

The copy holds only the files that the block is known to use. So a model's code can differ from the
workspace's, and a file that DVC does not watch can't be used without an error.
"""

import importlib
import re
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from typing import Any

from tensorrail.custom.files import Files
from tensorrail.errors import UserError
from tensorrail.workspace import paths

_one_at_a_time = threading.RLock()  # The current folder and the imported modules are the whole process's.


@contextmanager
def running(files: Files) -> Iterator[None]:
    """In the block, the copy is the current folder and the `custom` that is imported."""
    if not files:
        yield
        return
    with _one_at_a_time, tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name).resolve()
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        stack.enter_context(_importing_from(folder, files))
        stack.enter_context(chdir(folder))
        try:
            yield
        except UserError:
            raise
        except (Exception, SystemExit) as error:
            raise UserError(_explain(error, folder, files)) from error


def user_function(path: str, signature: str) -> Callable[..., Any]:
    """Inside `running`, the function of that file which `signature` shows."""
    if not Path(path).is_file():
        raise UserError(f"{path} does not exist; it should define {signature}")
    module = importlib.import_module(".".join(Path(path).with_suffix("").parts))
    if not callable(function := getattr(module, signature.partition("(")[0], None)):
        raise UserError(f"{path} should define {signature}")
    return function


@contextmanager
def _importing_from(folder: Path, files: Files) -> Iterator[None]:
    own = {Path(path).parts[1].removesuffix(".py") for path in files}
    hidden, search_path = _take_modules(own), sys.path[:]
    outside = [entry for entry in sys.path if Path(entry).resolve() != Path.cwd()]
    # Siblings come last, so that a custom/random.py hides no library.
    sys.path[:] = [str(folder), *outside, str(folder / paths.CUSTOM)]
    try:
        yield
    finally:
        _take_modules(own)
        sys.modules.update(hidden)
        sys.path[:] = search_path


def _take_modules(own: set[str]) -> dict[str, Any]:
    """Remove the modules of any custom/ folder from those that Python remembers."""
    names = [
        name
        for name, module in list(sys.modules.items())
        if (top := name.partition(".")[0]) == str(paths.CUSTOM)
        or (top in own and paths.CUSTOM.name in Path(getattr(module, "__file__", None) or "").parts)
    ]
    return {name: sys.modules.pop(name) for name in names}


def _explain(error: BaseException, folder: Path, files: Files) -> str:
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    # AutoGraph runs a rewritten copy of a function, and gives the original's lines in its message.
    places += [(file, int(line)) for file, line in re.findall(r'File "(.+?)", line (\d+)', message)]
    cause = f"{type(error).__name__}: {_gist(message).replace(f'{folder}/', '')}"
    if isinstance(error, ModuleNotFoundError | FileNotFoundError):
        cause += "; of the workspace, only files in custom/ that the code imports or names are there"
    for file, line in reversed(places):
        if line and (path := file.removeprefix(f"{folder}/")) in files:
            source = files[path].decode(errors="replace").splitlines()[line - 1 : line]
            return f"{path}, line {line}: `{''.join(source).strip()}`: {cause}"
    return f"{', '.join(path for path in files if path.endswith('.py'))}: {cause}"


def _gist(message: str) -> str:
    """On one line, without the frames, colors and lists of arguments that TensorFlow and Keras add."""
    message = re.sub(r'in user code:|File ".+?", line \d+.*\n.*|\x1b\[\d+m', "", message)
    message = re.sub(r"Exception encountered when calling .*|(?s:Arguments received by .*)", "", message)
    return re.sub(r"^\w+Error: ", "", " ".join(message.split()))[:500]
