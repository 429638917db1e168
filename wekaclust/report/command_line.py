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
    """The model and its evaluations. A loaded model has no training rows, but Weka prints their heading anyway."""
    text = model.describe() + _TRAINING
    if training:
        text += evaluation_text(training, on_command_line=True)
    if test:
        text += _TESTING + evaluation_text(test, on_command_line=True)
    return text


def classes_text(model: Model, training: Evaluation) -> str:
    return _TRAINING + model.describe() + evaluation_text(training)


def cross_validation_text(folds: int, log_likelihood: float) -> str:
    return f"\n{folds} fold CV Log Likelihood: {aligned(log_likelihood, 6, 4)}\n"


def prediction_lines(labels: Ints, shown: Dataset) -> Iterator[bytes]:
    """What `-p` prints: each row's number and cluster, and in brackets its values of the attributes shown."""
    shown = with_exact_digits(shown)
    number_writer = DenseWriter([Attribute("row"), Attribute("cluster")], Style(" ", "Unclustered", str, 0))
    value_writer = DenseWriter(shown.attributes, ARFF_STYLE)
    start = 0
    for piece in pieces(shown):
        stop = start + len(piece)
        clusters = np.where(labels[start:stop] == UNCLUSTERED, np.nan, labels[start:stop])
        lines = number_writer.lines(np.column_stack([np.arange(start, stop), clusters]))
        if shown.attributes:
            number_lines = lines.split(b"\n")[:-1]
            value_lines = value_writer.lines(piece.values).split(b"\n")
            yield b"".join(b"%s (%s)\n" % pair for pair in zip(number_lines, value_lines, strict=False))
        else:
            yield lines.replace(b"\n", b" \n")
        start = stop
