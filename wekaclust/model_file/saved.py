"""What a model file holds at its top."""

from typing import NamedTuple

from wekaclust.fitting.base import Model


class SavedModel(NamedTuple):
    model: Model
    relation: str  # of the training data
    ignored: tuple[str, ...]  # its attributes that were left out, the class included
