"""What the kinds of member that start from published weights share."""

from typing import Self

from pydantic import Field, model_validator

from tensorrail.settings.member import Member


class Pretrained(Member):
    folder: str | None = Field(
        None, description="A folder that holds `model.safetensors`. By default it comes from the hub."
    )
    sha256: str | None = Field(
        None, pattern="^[0-9a-f]{64}$", description="That file's checksum, if it is not the published one."
    )

    @model_validator(mode="after")
    def _has_the_folder(self) -> Self:
        self._refuse_unless(self.folder, "folder", "sha256")
        return self
