"""The index of Calinski and Harabasz (1974)."""

from typing import Any


def calinski_harabasz(between: Any, within: Any, rows: Any, clusters: Any) -> Any:
    """From the sums of squares between and within the clusters, as numbers or arrays. The order is Weka's."""
    return (between / (clusters - 1)) / (within / (rows - clusters))
