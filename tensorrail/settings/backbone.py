"""The kind of member that classifies images on a pretrained backbone."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from tensorrail.errors import UserError
from tensorrail.settings.pretrained import Pretrained

if TYPE_CHECKING:
    from tensorrail.models.member import FitRequest, Fitted


class Backbone(Pretrained):
    """A linear classifier on [DINOv2](reference/models.md#image-models). Only `fine_tune` takes steps."""

    kind: Literal["dinov2"]
    size: int = Field(
        224,
        ge=28,
        le=518,
        multiple_of=14,
        description="The side at which it sees an image: a multiple of 14.",
    )
    flips: bool = Field(False, description="Also learn from the mirror image of each image and crop.")
    crops: int = Field(0, ge=0, le=16, description="Also learn from this many random crops of each image.")
    fine_tune: int = Field(0, ge=0, description="How many of its last blocks to train as well, of 12.")

    def check(self, sides: list[int]) -> None:
        if len(sides) != 2:
            raise UserError(f"model.kind: {self.kind} classifies images; for other data use another kind")

    def fit(self, request: "FitRequest") -> "Fitted":
        from tensorrail.models.backbones.member import fit_backbone

        return fit_backbone(self, request)
