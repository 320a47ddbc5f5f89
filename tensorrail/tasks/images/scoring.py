"""Images are scored as a table of classes is."""

from tensorrail.tasks.tables.scoring import ClassificationScoring


class ImageClassificationScoring(ClassificationScoring):
    pass
