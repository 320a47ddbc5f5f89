"""The `model` section: the register of members, and their blend."""

from typing import Annotated, Literal

from pydantic import Field

from tensorrail.settings.forecasters import AnyForecaster
from tensorrail.settings.member import Member
from tensorrail.settings.networks import AnyNetwork
from tensorrail.settings.section import Section
from tensorrail.settings.tables import AnyTableMember

# The register.
AnyMember = AnyNetwork | AnyTableMember | AnyForecaster
MemberName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]  # It names files.


class Blend(Section):
    """Several members, trained with the same `train` section and weighted on the validation cases."""

    kind: Literal["blend"]
    members: dict[MemberName, Annotated[AnyMember, Field(discriminator="kind")]] = Field(
        min_length=1, description="Each member's lower-case name, and its settings as any other kind."
    )

    def by_name(self) -> dict[str, Member]:
        return dict(self.members)


ModelSettings = Annotated[AnyMember | Blend, Field(discriminator="kind")]
