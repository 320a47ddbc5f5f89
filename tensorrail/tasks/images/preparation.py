"""Images are split as a table of classes is, and all their pixels share one scaler."""

import numpy as np

from tensorrail.data.storage.dataset import Dataset, Part, Scaler, Scaling
from tensorrail.tasks.tables.preparation import ClassificationPreparation

IMAGES_AT_ONCE = 256


class ImageClassificationPreparation(ClassificationPreparation):
    def input_scaling(self, dataset: Dataset, method: str) -> Scaling:
        """From the pixels' histogram, so that no copy of the images is made."""
        if method != "standard":
            return Scaling(inputs=Scaler(scale=[255.0 if method == "range" else 1.0]))
        rows, levels = np.flatnonzero(dataset.parts == Part.TRAIN), np.arange(256)
        chunks = np.array_split(rows, len(rows) // IMAGES_AT_ONCE + 1)
        counts = sum(np.bincount(dataset.values[chunk].ravel(), minlength=256) for chunk in chunks)
        mean = np.average(levels, weights=counts)
        deviation = np.average((levels - mean) ** 2, weights=counts) ** 0.5
        return Scaling(inputs=Scaler(center=[mean], scale=[deviation or 1.0]))
