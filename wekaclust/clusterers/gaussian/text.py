"""The tables of GaussianMixture's report."""

from collections.abc import Sequence

from wekaclust.arrays import Floats
from wekaclust.clusterers.gaussian.steps import TIED, Parameters
from wekaclust.compat.text import length
from wekaclust.text.table import aligned_table

_MOST_ATTRIBUTES_PRINTED = 20  # of a covariance matrix


def candidate_table(candidates: Sequence[tuple[int, float, int, float]], selected_clusters: int) -> str:
    """A line for each number of clusters tried, with its log likelihood, free parameters and BIC."""
    rows = [["Clusters", "Total log likelihood", "Parameters", "BIC"]]
    for clusters, log_likelihood, free_parameters, bic in candidates:
        title = f"{clusters} (selected)" if clusters == selected_clusters else str(clusters)
        rows.append([title, f"{log_likelihood:.4f}", str(free_parameters), f"{bic:.4f}"])
    return _with_ruled_heading(rows)


def cluster_table(names: Sequence[str], mixture: Parameters) -> str:
    """A column for each cluster, with its weight and every attribute's mean and deviation."""
    clusters = [str(cluster) for cluster in range(len(mixture.weights))]
    rows = [["Cluster", *clusters], ["Weight", *_figures(mixture.weights)]]
    for name, means, variances in zip(names, mixture.means.T, mixture.variances().T, strict=True):
        rows.append([])
        rows.append([name])
        rows.append(["  mean", *_figures(means)])
        rows.append(["  std. dev.", *_figures(variances**0.5)])
    return _with_ruled_heading(rows)


def covariance_tables(names: Sequence[str], mixture: Parameters) -> list[str]:
    """The lower triangle of each matrix. Without correlations there are none, as the cluster table says it all."""
    if not mixture.form.has_correlations:
        return []
    width = len(names)
    if width > _MOST_ATTRIBUTES_PRINTED:
        return ["The covariance matrices are too wide to print; --json gives them.\n"]
    numbers = [str(column + 1) for column in range(width)]
    tables = []
    for cluster, matrix in enumerate(mixture.covariances.reshape(-1, width, width)):
        title = "Covariances of every cluster" if mixture.form.kind == TIED else f"Covariances of cluster {cluster}"
        rows = [[title, *numbers]]
        for row, name in enumerate(names):
            rows.append([f"{row + 1} {name}", *_figures(matrix[row, : row + 1])])
        tables.append(_with_ruled_heading(rows))
    return tables


def _figures(values: Floats) -> list[str]:
    return [_figure(value) for value in values.tolist()]


def _figure(value: float) -> str:
    if value == 0 or 1e-3 <= abs(value) < 1e15:
        return f"{value:z.4f}"
    return f"{value:.3e}"


def _with_ruled_heading(rows: list[list[str]]) -> str:
    heading, *body = (line.rstrip() for line in aligned_table(rows))
    rule = "=" * length(heading)
    return "\n".join([heading, rule, *body]) + "\n"
