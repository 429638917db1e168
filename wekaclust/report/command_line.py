"""The layout of Weka's own command line."""

from collections.abc import Iterator

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.compat.numbers import aligned
from wekaclust.data.arff.writer import ARFF_STYLE
from wekaclust.data.cell_text import DenseWriter, Style, pieces
from wekaclust.data.dataset import Attribute, Dataset
from wekaclust.data.long_numbers import with_exact_digits
from wekaclust.evaluation.evaluation import Evaluation
from wekaclust.fitting.base import UNCLUSTERED, Model
from wekaclust.report.evaluation_text import evaluation_text

_TRAINING = "\n\n=== Clustering stats for training data ===\n\n"
_TESTING = "\n\n=== Clustering stats for testing data ===\n\n"


def statistics_text(model: Model, training: Evaluation | None, test: Evaluation | None) -> str:
    """A loaded model has no training rows, but keeps their heading."""
    text = model.describe() + _TRAINING + (evaluation_text(training, on_command_line=True) if training else "")
    return text + (_TESTING + evaluation_text(test, on_command_line=True) if test else "")


def classes_text(model: Model, training: Evaluation) -> str:
    return _TRAINING + model.describe() + evaluation_text(training)


def cross_validation_text(folds: int, log_likelihood: float) -> str:
    return f"\n{folds} fold CV Log Likelihood: {aligned(log_likelihood, 6, 4)}\n"


def prediction_lines(labels: Ints, shown: Dataset) -> Iterator[bytes]:
    """What `-p` prints: each row's number and cluster, and in brackets its values of the attributes shown."""
    shown = with_exact_digits(shown)
    number_writer = DenseWriter([Attribute("row"), Attribute("cluster")], Style(" ", "Unclustered", str, 0))
    value_writer, start = DenseWriter(shown.attributes, ARFF_STYLE), 0
    for piece in pieces(shown):
        own = labels[start : start + len(piece)]
        numbers = np.column_stack([np.arange(start, start + len(piece)), np.where(own == UNCLUSTERED, np.nan, own)])
        lines = number_writer.lines(numbers)
        if shown.attributes:
            pairs = zip(lines.split(b"\n")[:-1], value_writer.lines(piece.values).split(b"\n"), strict=False)
            yield b"".join(b"%s (%s)\n" % pair for pair in pairs)
        else:
            yield lines.replace(b"\n", b" \n")
        start += len(piece)
