"""A dataset's `refresh` and `refresh_predict`: where each round gets a newer copy of a file."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from tensorrail.settings.section import Section
from tensorrail.settings.urls import CONNECTION_ADVICE, VARIABLE_NAME, redacted


class Origin(Section):
    url: str | None = Field(None, min_length=1, description="Download this. `source.url` says the same.")
    path: str | None = Field(
        None, min_length=1, description="Copy this file or folder, which may be outside the workspace."
    )
    query: str | None = Field(None, min_length=1, description="Run this SQL, and keep its rows as Parquet.")
    connection: str | None = Field(
        None, description="The name of the environment variable that holds the database's SQLAlchemy URL."
    )
    append: bool = Field(
        False, description="[Add the rows](reference/routine.md#appending) to those already there."
    )

    @field_validator("connection")
    @classmethod
    def _is_a_name(cls, connection: str | None) -> str | None:
        if connection is not None and not VARIABLE_NAME.fullmatch(connection):
            raise ValueError(CONNECTION_ADVICE)
        return connection

    @model_validator(mode="after")
    def _is_one_place(self) -> Self:
        if sum(map(bool, (self.url, self.path, self.query))) != 1:
            raise ValueError("needs exactly one of `url`, `path` and `query`")
        if bool(self.query) != bool(self.connection):
            raise ValueError("`query` and `connection` need each other")
        return self

    def __str__(self) -> str:
        return redacted(self.url) if self.url else self.path or f"the query on {self.connection}"
