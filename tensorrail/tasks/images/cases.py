"""Each image is a case."""

from tensorrail.data.schema import Schema
from tensorrail.settings.window import Window
from tensorrail.tasks.tables.cases import ClassificationCaseListing


class ImageClassificationCaseListing(ClassificationCaseListing):
    def sides(self, schema: Schema, window: Window) -> list[int]:
        return schema.image_shape[:2]
