"""The validity indices and a sweep's table, as text."""

from collections.abc import Sequence

from wekaclust.analysis.indices import EXTERNAL, Metrics
from wekaclust.analysis.sweep import Trial
from wekaclust.evaluation.modes import Run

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
    names = (name for name in metrics.indices if name not in EXTERNAL or run.mode.class_column is not None)
    return [(TITLES[name], _figure(metrics.indices[name], "undefined")) for name in names]


def index_remarks(run: Run, metrics: Metrics) -> list[str]:
    remarks = []
    if unclustered := run.evaluation.unclustered:
        remarks.append(f"Unclustered rows are left out: {unclustered} of {len(run.evaluation.rows)}.")
    if metrics.silhouettes and metrics.is_sampled:
        remarks.append(
            f"The silhouette is the mean over a sample of {len(metrics.silhouettes.rows)} of {metrics.rows} rows."
        )
    return remarks


def metrics_text(run: Run, metrics: Metrics) -> str:
    lines = ["=== Validity indices ===", "", *aligned_table(index_rows(run, metrics)), *index_remarks(run, metrics), ""]
    if len(metrics.clusters) > _MOST_CENTRES_SHOWN:
        lines += [f"The distances between the {len(metrics.clusters)} centres are in --json.", ""]
    elif len(metrics.clusters) > 1:
        numbers = list(map(str, metrics.clusters))
        rows = (
            [number, *map(_figure, row)] for number, row in zip(numbers, metrics.centre_distances.tolist(), strict=True)
        )
        lines += ["=== Distances between centres ===", "", *aligned_table([["Cluster", *numbers], *rows]), ""]
    return "\n".join(lines) + "\n"


def sweep_table(trials: Sequence[Trial], best_by: str | None) -> list[list[str]]:
    """The heading and a row for each trial. A column that no trial has a figure for is left out."""
    wanted = dict.fromkeys((*_USUAL_COLUMNS, best_by or "sse"))
    names = [name for name in wanted if any(trial.measures[name] is not None for trial in trials)]
    counts = ["clusters", "unclustered"][: 1 + any(trial.unclustered for trial in trials)]
    rows = [[*trials[0].settings, *counts, *names]]
    for trial in trials:
        figures = [*(getattr(trial, count) for count in counts), *(trial.measures[name] for name in names)]
        rows.append([*trial.settings.values(), *map(_figure, figures)])
    return rows


def aligned_table(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]) for first, *rest in rows]


def _figure(value: float | None, otherwise: str = "-") -> str:
    if value is None:
        return otherwise
    return str(value) if isinstance(value, int) else f"{value:.6f}"
