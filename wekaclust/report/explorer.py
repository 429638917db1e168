"""The output pane of the Explorer's Cluster tab."""

from wekaclust.compat.numbers import fixed
from wekaclust.evaluation.evaluation import Evaluation
from wekaclust.evaluation.modes import Fit, Mode, Run
from wekaclust.fitting.base import Model
from wekaclust.report.evaluation_text import evaluation_text

_INDENT = " " * 14
_TOO_MANY_TO_LIST = 100


def render(run: Run) -> str:
    """The Explorer's report of a run."""
    text = f"{_run_information(run)}\n=== Clustering model (full training set) ===\n\n"
    text += _model_text(run.fits[0], "full training data")
    if run.mode.split is not None:
        text += "=== Model and evaluation on test split ===\n" + _model_text(run.fits[1], "percentage split")
    elif run.mode.test is not None:
        text += "=== Evaluation on test set ===\n"
    else:
        text += "=== Model and evaluation on training set ===\n\n"
    return f"{text}{evaluation_text(run.evaluation)}\n"


def render_applied(model: Model, trained_on: str, evaluation: Evaluation) -> str:
    """The report of a saved model on new rows."""
    lines = [
        "=== Saved model ===",
        "",
        f"Scheme:       {model.scheme}",
        f"Trained on:   {trained_on}",
        f"Relation:     {evaluation.rows.relation}",
        f"Instances:    {len(evaluation.rows)}",
        "",
        "=== Evaluation on test set ===",
        evaluation_text(evaluation),
        "",
    ]
    return "\n".join(lines)


def _run_information(run: Run) -> str:
    names = run.data.names
    lines = [
        "=== Run information ===",
        "",
        f"Scheme:       {run.scheme}",
        f"Relation:     {run.data.relation}",
        f"Instances:    {len(run.data)}",
        f"Attributes:   {len(names)}",
    ]
    if len(names) >= _TOO_MANY_TO_LIST:
        lines.append(f"{_INDENT}[list of attributes omitted]")
    else:
        left_out = run.left_out
        lines += [_INDENT + name for name in names if name not in left_out]
        if left_out:
            lines.append("Ignored:")
            lines += [_INDENT + name for name in left_out]
    lines.append(f"Test mode:    {_mode_text(run.mode)}")
    return "\n".join(lines)


def _mode_text(mode: Mode) -> str:
    if mode.class_column is not None:
        return "Classes to clusters evaluation on training data\n"
    if mode.test is not None:
        return f"user supplied test set: {len(mode.test)} instances\n\n"
    if mode.split is not None:
        return f"split {mode.split}% train, remainder test\n\n"
    return "evaluate on training data\n\n"


def _model_text(fit: Fit, trained_on: str) -> str:
    milliseconds = int(fit.seconds * 1000)
    seconds = fixed(milliseconds / 1000, 2)
    return f"{fit.model.describe()}\n\nTime taken to build model ({trained_on}) : {seconds} seconds\n\n"
