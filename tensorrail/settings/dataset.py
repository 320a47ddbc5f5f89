"""A block under `datasets`: where the data comes from, and how it is split and scaled."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from tensorrail.settings.origin import Origin
from tensorrail.settings.reading import Reading
from tensorrail.settings.section import Count, CustomPath, NonNegative, Section, Seed, Text

TaskName = Literal["regression", "classification", "forecasting"]


class GeneratorSource(Section):
    """Rows made by a Python file's `generate(rows, noise, random)`."""

    kind: Literal["generator"]
    path: str = Field(description="The generator's file. Its last column is the target.")
    task: TaskName = Field("regression", description="For `forecasting`, the first column is the time.")
    rows: Count = Field(le=50_000_000, description="How many rows, with those for validation and test.")
    noise: NonNegative = Field(0.0, description="The size of the noise, where the generator adds any.")
    seed: Seed = Field(1, description="Decides the rows.")


class FileSource(Reading):
    path: str = Field(description="A CSV, TSV, xlsx or Parquet file inside the workspace.")
    url: str | None = Field(None, description="Where each round downloads a newer copy from.")
    target: Text = Field(description="The column to predict.")
    transform: CustomPath | None = Field(
        None,
        description="A [feature step](reference/custom.md#a-feature-step): a file with `transform(frame)`.",
    )


class TableSource(FileSource):
    """A file with one case in each row."""

    kind: Literal["table"]
    task: Literal["regression", "classification"] | None = Field(
        None, description="By default classification where the target is text or a few whole numbers."
    )
    features: list[Text] | None = Field(
        None,
        min_length=1,
        description="The input columns. By default all but the target, IDs, dates and free text.",
    )
    dates: list[Text] = Field([], description="Columns of dates to use too, as their parts and their age.")
    text: list[Text] = Field([], description="Columns of free text to use too, as their n-grams.")
    time: Text | None = Field(
        None, description="Split by this column of dates, with the latest rows for test."
    )
    exclude: list[Text] = Field([], description="More columns to leave out of that default.")
    id: Text | Literal[False] | None = Field(
        None,
        description="The column that names a row. It is carried into predictions, and keeps the row's side "
        "of the split. By default it is found; `false` for none.",
    )
    group: Text | list[Text] | Literal[False] | None = Field(
        None,
        description="The column, or columns, of an entity such as a patient, whose rows stay on one side. "
        "By default a repeating ID is found; `false` turns that off.",
    )
    added_columns: list[Text] = Field(
        [],
        description="Columns that came later and must not change the split. `add --replace` lists them.",
    )
    predict: str | None = Field(
        None, description="A file in the workspace, whose rows each round of `tensorrail update` predicts."
    )

    @field_validator("predict")
    @classmethod
    def _is_inside(cls, path: str | None) -> str | None:
        if path is not None and (Path(path).is_absolute() or Path(path).parts[:1] in [(), ("..",), ("~",)]):
            raise ValueError(
                f"{path!r} is not a file in the workspace, so it would not be versioned; "
                "use `tensorrail add NAME FILE --predict --follow`"
            )
        return path


class SeriesSource(FileSource):
    """A file with one time in each row."""

    kind: Literal["series"]
    time: Text = Field(description="The column of dates, times or step numbers.")
    features: list[Text] = Field([], description="Other columns of numbers whose past the model sees.")
    group: Text | list[Text] | None = Field(
        None, description="The column, or columns, that name each series in a file of many."
    )
    known: list[Text] = Field(
        [],
        description="Numbers or text [known in advance](reference/data.md#columns-known-in-advance).",
    )
    country: str | None = Field(
        None, description="A code such as `US` or `DE-BY`, whose public holidays become known columns."
    )
    every: Literal["hour", "day", "week", "month"] | None = Field(
        None, description="Sum a log of events into these periods. A period without any is 0."
    )

    @property
    def key_columns(self) -> list[str]:
        return [self.group] if isinstance(self.group, str) else self.group or []


class MnistSource(Section):
    """Images and labels in MNIST's four idx files, which bring their own test set."""

    kind: Literal["mnist"]
    path: str = Field(description="A folder of the files, plain or gzipped, or a manifest to download.")


class ImageSource(Section):
    """Image files in one folder for each class."""

    kind: Literal["images"]
    path: str = Field(description="The folder of class folders, or of `train`, `val` and `test` ones.")
    size: Count = Field(32, le=512, description="Each image is resized to a square of this side.")
    color: bool = Field(True, description="False reads each image as gray.")


Source = GeneratorSource | TableSource | SeriesSource | MnistSource | ImageSource


def _share_or_rows(size: float) -> float:
    if size <= 0 or (size >= 1 and size != int(size)):
        raise ValueError(f"should be a share between 0 and 1 or a whole number of rows, found {size}")
    return size


Size = Annotated[float, AfterValidator(_share_or_rows)]


class Split(Section):
    validation: Size = Field(0.15, description="A share of the rows, or a whole number of them.")
    test: Size = Field(0.15, description="The same. Not used where the source brings its own test set.")
    seed: Seed = Field(1, description="With each row's hash, it decides the row's side.")


class Normalize(Section):
    method: Literal["standard", "range", "log", "none"] = Field(
        "standard",
        description="`standard`: mean 0, deviation 1. `range`: 0 to 1. "
        "`log`: as `standard`, after taking the logarithm of a positive target.",
    )
    trusted: list[Text] = Field([], description="Columns to keep though they seem to give the target away.")


class DatasetSettings(Section):
    source: Source = Field(discriminator="kind")
    split: Split
    normalize: Normalize
    # Beside `source`, which DVC copies into a stage's command: there an edit would rebuild, and a query of
    # several lines would become several commands.
    refresh: Origin | None = None
    refresh_predict: Origin | None = None

    @property
    def origin(self) -> Origin | None:
        """That of `source.path`."""
        url = self.source.url if isinstance(self.source, FileSource) else None
        return Origin(url=url) if url else self.refresh

    @model_validator(mode="after")
    def _can_be_refreshed(self) -> Self:
        source, refresh = self.source, self.refresh
        self._refuse_unless(getattr(source, "predict", None), "source.predict", "refresh_predict")
        self._refuse_unless(not isinstance(source, GeneratorSource), "a file or folder of data", "refresh")
        if refresh and isinstance(source, FileSource) and source.url:
            raise ValueError("source.url and refresh both say where the data comes from; keep one")
        if refresh and not isinstance(source, FileSource) and (refresh.append or not refresh.path):
            raise ValueError("a folder of images is refreshed whole, from a `path`")
        if self.refresh_predict and self.refresh_predict.append:
            raise ValueError("refresh_predict takes each batch whole; leave out `append`")
        return self
