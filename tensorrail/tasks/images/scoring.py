"""Images are scored as a table of classes is."""

from tensorrail.tasks.tables.scoring import Classification


class ImageClassification(Classification):
    pass
