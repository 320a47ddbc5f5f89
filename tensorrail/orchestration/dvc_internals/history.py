"""Files as they were at a commit."""

from contextlib import suppress
from pathlib import Path

from dvc.repo.experiments.refs import ExpRefInfo
from dvc.scm import RevError
from dvc_data.index.index import DataIndexDirError

from tensorrail.errors import UserError
from tensorrail.orchestration.dvc_internals.repository import open_repo


def fetch(root: Path, path: Path | str, rev: str, destination: Path) -> None:
    """Copy a file or folder as it was at `rev`, from git, the cache or the remote. `path` is from `root`."""
    try:
        with open_repo(root) as repo, repo.switch(rev):
            repo.dvcfs.get(f"/{Path(path).as_posix()}", str(destination))
    except (FileNotFoundError, DataIndexDirError) as error:
        raise UserError(f"{path} is not in {rev}, or neither the cache nor the remote holds it") from error
    except (UserError, OSError) as error:
        raise UserError(f"cannot get {path} at {rev}: {error}") from error


def read_at(root: Path, path: Path, rev: str) -> bytes | None:
    """A file that git holds at `rev`, or None where there is no such file or commit."""
    with open_repo(root) as repo, suppress(FileNotFoundError, RevError), repo.switch(rev):
        return repo.fs.read_bytes(repo.fs.join(repo.root_dir, path.as_posix()))
    return None


def experiment_ref(commit: str, name: str) -> str:
    """The git ref under which `dvc exp` finds an experiment of `commit`."""
    return str(ExpRefInfo(commit, name))
