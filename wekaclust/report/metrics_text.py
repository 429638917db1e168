"""The validity indices and a sweep's table, as text."""

from collections.abc import Sequence

from wekaclust.analysis.indices import EXTERNAL, Metrics
from wekaclust.analysis.sweep import SweepRun
from wekaclust.evaluation.modes import Run
from wekaclust.text.table import aligned_table

TITLES = {
    "sse": "Sum of squared errors",
    "silhouette": "Silhouette",
    "calinski_harabasz": "Calinski-Harabasz",
    "davies_bouldin": "Davies-Bouldin",
    "rand": "Rand",
    "adjusted_rand": "Adjusted Rand",
    "adjusted_mutual_info": "Adjusted mutual information",
    "homogeneity": "Homogeneity",
    "completeness": "Completeness",
    "v_measure": "V-measure",
    "purity": "Purity",
}
_MOST_CENTRES_SHOWN = 200
_USUAL_COLUMNS = (
    "sse",
    "silhouette",
    "calinski_harabasz",
    "davies_bouldin",
    "log_likelihood",
    "incorrect",
    "adjusted_rand",
)


def index_rows(run: Run, metrics: Metrics) -> list[tuple[str, str]]:
    """The title and the figure of each index that the test mode has."""
    has_class = run.mode.class_column is not None
    return [
        (TITLES[name], _figure(value, "undefined"))
        for name, value in metrics.indices.items()
        if has_class or name not in EXTERNAL
    ]


def index_remarks(run: Run, metrics: Metrics) -> list[str]:
    """Sentences on the rows that the indices do not cover."""
    remarks = []
    if unclustered := run.evaluation.unclustered:
        remarks.append(f"Unclustered rows are left out: {unclustered} of {len(run.evaluation.rows)}.")
    if metrics.silhouettes and metrics.is_sampled:
        sampled = len(metrics.silhouettes.rows)
        remarks.append(f"The silhouette is the mean over a sample of {sampled} of {metrics.rows} rows.")
    return remarks


def metrics_text(run: Run, metrics: Metrics) -> str:
    lines = ["=== Validity indices ===", ""]
    lines += aligned_table(index_rows(run, metrics))
    lines += index_remarks(run, metrics)
    lines.append("")
    if len(metrics.clusters) > _MOST_CENTRES_SHOWN:
        lines += [f"The distances between the {len(metrics.clusters)} centres are in --json.", ""]
    elif len(metrics.clusters) > 1:
        lines += ["=== Distances between centres ===", ""]
        lines += aligned_table(_centre_distance_rows(metrics))
        lines.append("")
    return "\n".join(lines) + "\n"


def _centre_distance_rows(metrics: Metrics) -> list[list[str]]:
    numbers = [str(cluster) for cluster in metrics.clusters]
    rows = [["Cluster", *numbers]]
    for number, distances in zip(numbers, metrics.centre_distances.tolist(), strict=True):
        rows.append([number, *map(_figure, distances)])
    return rows


def sweep_table(trials: Sequence[SweepRun], best_by: str | None) -> list[list[str]]:
    """The heading and a row for each run. A column that no run has a figure for is left out."""
    wanted = list(_USUAL_COLUMNS)
    if best_by and best_by not in wanted:
        wanted.append(best_by)
    measures = [name for name in wanted if any(run.measures[name] is not None for run in trials)]
    counts = ["clusters"]
    if any(run.unclustered for run in trials):
        counts.append("unclustered")
    rows = [[*trials[0].settings, *counts, *measures]]
    for run in trials:
        row = list(run.settings.values())
        row += [_figure(getattr(run, name)) for name in counts]
        row += [_figure(run.measures[name]) for name in measures]
        rows.append(row)
    return rows


def _figure(value: float | None, otherwise: str = "-") -> str:
    if value is None:
        return otherwise
    return str(value) if isinstance(value, int) else f"{value:.6f}"
