"""Cross-validation folds, cut as Weka cuts them."""

from collections.abc import Iterator

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import Dataset


def folds(data: Dataset, order: Ints, count: int, random: JavaRandom) -> Iterator[tuple[Dataset, Dataset]]:
    """The training and test rows of each fold of `order`. The training rows are shuffled once more."""
    parts = np.array_split(order, count)
    for fold, test in enumerate(parts):
        train = np.concatenate(parts[:fold] + parts[fold + 1 :])
        shuffled = train[random.permutation(len(train))]
        yield data.take(shuffled), data.take(test)
