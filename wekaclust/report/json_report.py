"""Results as strict JSON. docs/json.md has the shape."""

import json
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from wekaclust.analysis.indices import Metrics
from wekaclust.analysis.sweep import SweepRun
from wekaclust.evaluation.class_mapping import NO_CLASS
from wekaclust.evaluation.evaluation import ClassesToClusters, Evaluation
from wekaclust.evaluation.modes import Mode, Run
from wekaclust.fitting.base import Model

VERSION = 1
Document = dict[str, Any]


def json_text(document: Document) -> str:
    versioned = {"version": VERSION} | document
    return json.dumps(_strict(versioned), ensure_ascii=False, allow_nan=False, indent=2) + "\n"


def run_document(run: Run, metrics: Metrics | None = None) -> Document:
    mode = run.mode
    return {
        "scheme": str(run.scheme).rstrip(),
        "relation": run.data.relation,
        "instances": len(run.data),
        "attributes": run.fits[0].rows.names,
        "ignored": run.left_out,
        "mode": _mode_name(mode),
        "split": mode.split,
        "seconds": run.fits[0].seconds,
        "model": _model(run.model),
        "split_model": None if mode.split is None else _model(run.fits[1].model),
        **_evaluation(run.evaluation),
        "metrics": None if metrics is None else _metrics(metrics),
    }


def applied_document(model: Model, evaluation: Evaluation) -> Document:
    return {
        "scheme": str(model.scheme).rstrip(),
        "relation": evaluation.rows.relation,
        "mode": "apply",
        "model": _model(model),
        **_evaluation(evaluation),
    }


def sweep_document(trials: Sequence[SweepRun], best_by: str | None, best: Document | None) -> Document:
    return {"runs": [_sweep_run(each) for each in trials], "best_by": best_by, "best": best}


def _sweep_run(run: SweepRun) -> Document:
    return {
        "options": run.settings,
        "scheme": str(run.scheme).rstrip(),
        "clusters": run.clusters,
        "unclustered": run.unclustered,
        **run.measures,
    }


def _mode_name(mode: Mode) -> str:
    if mode.test is not None:
        return "test"
    if mode.split is not None:
        return "split"
    if mode.class_column is not None:
        return "classes"
    return "training"


def _model(model: Model) -> Document:
    return {"type": model.scheme.name, "cluster_count": model.cluster_count} | model.parameters()


def _evaluation(evaluation: Evaluation) -> Document:
    counts = evaluation.counts.tolist()
    classes = evaluation.classes
    return {
        "evaluated": len(evaluation.rows),
        "clusters": [{"cluster": cluster, "count": count} for cluster, count in enumerate(counts) if count],
        "unclustered": evaluation.unclustered,
        "log_likelihood": evaluation.log_likelihood,
        "classes_to_clusters": None if classes is None else _classes(classes, len(evaluation.rows)),
    }


def _classes(classes: ClassesToClusters, rows: int) -> Document:
    labels = classes.attribute.labels
    return {
        "attribute": classes.attribute.name,
        "classes": labels,
        "counts": classes.counts,
        "mapping": [None if label == NO_CLASS else labels[label] for label in classes.mapping],
        "incorrect": classes.incorrect,
        "incorrect_percent": classes.incorrect / rows * 100,
    }


def _metrics(metrics: Metrics) -> Document:
    sample = len(metrics.silhouettes.rows) if metrics.silhouettes and metrics.is_sampled else None
    return metrics.indices | {"silhouette_sample": sample, "centre_distances": metrics.centre_distances}


def _strict(value: Any) -> Any:
    """The value in JSON's own types, with null for a number that is not finite."""
    if isinstance(value, np.ndarray) and (value.dtype.kind != "f" or np.isfinite(value).all()):
        return value.tolist()  # needs no walk over its members, which would be slow
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Model):
        value = _model(value)
    if isinstance(value, dict):
        return {key: _strict(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_strict, value))
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value
