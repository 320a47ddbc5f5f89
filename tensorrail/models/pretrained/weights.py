"""Find a file of pretrained weights: in a folder, in the Hugging Face cache, or on the hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tensorrail.data.storage.checksums import digest
from tensorrail.data.storage.folders import Record
from tensorrail.errors import DownloadError, UserError
from tensorrail.workspace.root import find_root

FILE = "model.safetensors"


class PublishedWeights(Record):
    """The checksum says which weights these are. The rest says where to look for them."""

    sha256: str
    repository: str | None = None
    revision: str | None = None
    folder: str | None = None

    def or_in(self, folder: str | None, sha256: str | None) -> "PublishedWeights":
        """These, or those in the user's folder."""
        return PublishedWeights(sha256=sha256 or self.sha256, folder=folder) if folder else self


CHRONOS_2 = PublishedWeights(
    sha256="ddcda3c7508bf2528087723e98a20707cc04b7f370ae275a9fd88078ddba4f42",
    repository="amazon/chronos-2",
    revision="29ec3766d36d6f73f0696f85560a422f50e8498c",
)
DINOV2_SMALL = PublishedWeights(
    sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    repository="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
)


def can_fetch(weights: PublishedWeights) -> bool:
    """This fetches them, so that a build never has to do without a member that `add` wrote."""
    try:
        locate(weights)
    except DownloadError:
        return False
    return True


def locate(weights: PublishedWeights) -> Path:
    """The file, with its checksum verified. It is downloaded only if it is nowhere on this machine."""
    if weights.folder is None:
        return _from_hub(weights)
    path = (find_root() or Path.cwd()) / Path(weights.folder).expanduser() / FILE
    if not path.is_file():
        raise UserError(f"{path} is missing; put the pretrained weights there, or change the model's folder")
    if (found := digest(path)) != weights.sha256:
        raise UserError(
            f"{path} has the SHA-256 {found}, not {weights.sha256}; "
            "copy it again, or to build with these weights set the model's sha256"
        )
    return path


def _from_hub(weights: PublishedWeights) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    name, wrong = str(weights.repository), None
    revisions = (weights.revision, "main")  # A mirror may hold the main branch alone.
    for revision in revisions:
        cached = try_to_load_from_cache(name, FILE, revision=revision)
        if isinstance(cached, str) and digest(Path(cached)) == weights.sha256:
            return Path(cached)
    for revision in revisions:
        try:
            with _without_usage_data():
                path = Path(hf_hub_download(name, FILE, revision=revision, token=False))
        except Exception as error:  # The client passes on those of whichever transport it uses.
            cause = error
            continue
        if digest(path) == weights.sha256:
            return path
        wrong = wrong or path
    if wrong:
        raise UserError(f"the weights of {name} fail their checksum; delete {wrong.resolve()} and try again")
    raise DownloadError(
        f"the weights of {name} can't be fetched from the Hugging Face Hub ({type(cause).__name__}); "
        f"connect to it, or put their {FILE} in a folder and name that as the model's folder"
    ) from cause


@contextmanager
def _without_usage_data() -> Iterator[None]:
    from huggingface_hub import constants

    before, constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_TELEMETRY, True
    try:
        yield
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = before
