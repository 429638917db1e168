"""Clustering the attributes, by their correlations and their groups' first principal components."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.data.dataset import NUMBER_KINDS, Dataset
from wekaclust.errors import DataError, ignore_advice, shown
from wekaclust.fitting.checks import USES_WEIGHTS, Needs, check_training_data
from wekaclust.linkage import textbook_links
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.linkage.links import Merge
from wekaclust.linkage.schedule import clusters_at
from wekaclust.memory import require_memory
from wekaclust.progress import note, track

COMPONENT = "COMPONENT"
LINKS = (COMPONENT, *textbook_links.LINKS)
USUAL_SIMILARITY = 0.7
_NAME = "variable clustering"
_ROUNDING = 1e-9  # correlations and loadings that differ by less count as equal
_BLOCK_ROWS = 2048
_LARGEST_SOLVED_IN_FULL = 128


class Group(NamedTuple):
    members: Ints  # ascending columns
    correlations: Floats  # of each with the group's component
    eigenvalue: float  # the component's variance
    representative: int  # the column that correlates most with it

    @property
    def explained(self) -> float:
        """The component's share of the members' variance."""
        return self.eigenvalue / len(self.members)


class VariableClusters(NamedTuple):
    names: list[str]
    link: str
    is_signed: bool
    threshold: float | None  # the similarity of the cut, unless a number of groups was asked for
    tree: Dendrogram  # a height is 1 - similarity
    groups: list[Group]

    def parameters(self) -> dict[str, Any]:
        """For JSON."""
        groups = [
            {
                "attributes": [self.names[column] for column in group.members.tolist()],
                "correlations": group.correlations,
                "representative": self.names[group.representative],
                "eigenvalue": group.eigenvalue,
                "explained": group.explained,
            }
            for group in self.groups
        ]
        merges = [merge | {"similarity": 1 - merge["height"]} for merge in self.tree.merge_list()]
        settings = {"attributes": self.names, "link": self.link, "signed": self.is_signed, "similarity": self.threshold}
        return settings | {"groups": groups, "merges": merges}


def cluster_variables(
    data: Dataset,
    link: str = COMPONENT,
    is_signed: bool = False,
    clusters: int | None = None,
    similarity: float = USUAL_SIMILARITY,
) -> VariableClusters:
    """Cut into so many groups or else before the first merge below the similarity."""
    matrix = correlations(data)
    distances = _distances(matrix, is_signed)
    if link == COMPONENT:
        count = len(matrix)
        update = partial(_component_distances, matrix, is_signed, np.arange(count), np.ones(count))
        tree = textbook_links.merge_all(textbook_links.table_of(distances), update)
    else:
        tree = textbook_links.matrix_tree(link, distances)
    if clusters and clusters > len(matrix):
        note(f"there are only {len(matrix)} attributes, so each is a group of its own.")
    labels = tree.cut(clusters or clusters_at(tree, 1 - similarity + _ROUNDING)).labels()
    groups = [_group(matrix, np.flatnonzero(labels == label)) for label in range(labels.max() + 1)]
    return VariableClusters(data.names, link, is_signed, None if clusters else similarity, tree, groups)


def correlations(data: Dataset) -> Floats:
    """Pearson's, with the rows' weights. A missing value counts as the mean, which keeps the matrix a true one."""
    check_training_data(_NAME, data, Needs(NUMBER_KINDS, USES_WEIGHTS))
    data, count = data if data.weights.all() else data.take(np.flatnonzero(data.weights)), len(data.attributes)
    lowest, highest, has_missing = data.extremes
    if count < 2:
        raise DataError(f"{_NAME} needs at least 2 attributes, and there is only {shown(data.names[0])}.")
    if len(data) < 2:
        raise DataError(f"{_NAME} needs at least 2 rows to find a correlation.")
    _refuse_constant(data, ~(highest > lowest))
    require_memory(32 * count**2, f"the correlation matrix of {count:,} attributes", "Leave some out with --ignore.")
    if has_missing.any():
        note("missing values count as their attribute's mean, which weakens its correlations.")
    starts, weights = range(0, len(data), _BLOCK_ROWS), data.weights / data.weights.max()

    def block(start: int) -> tuple[Floats, Floats]:
        """Scaled, so that squares neither overflow nor vanish."""
        stop = start + _BLOCK_ROWS
        return (data.span(start, stop).values - lowest) / (highest - lowest), weights[start:stop, None]

    sums, present, products = np.zeros(count), np.zeros(count), np.zeros((count, count))
    for values, row_weights in map(block, starts):
        sums += np.nansum(values * row_weights, axis=0)
        present += (~np.isnan(values) * row_weights).sum(axis=0)
    for values, row_weights in map(block, track(starts, "Correlations")):
        deviations = np.where(np.isnan(values), 0, values - sums / present) * np.sqrt(row_weights)
        products += deviations.T @ deviations
    spreads = np.sqrt(products.diagonal())
    products /= np.outer(spreads, spreads)
    np.fill_diagonal(products, 1)
    return products.clip(-1, 1, out=products)


def _refuse_constant(data: Dataset, is_constant: Bools) -> None:
    if names := [data.names[column] for column in np.flatnonzero(is_constant)]:
        cause = (
            f"{shown(names[0])} and {len(names) - 1} more never vary"
            if names[1:]
            else f"{shown(names[0])} never varies"
        )
        raise DataError(f"{cause}, so there is no correlation to find. Add {ignore_advice(names)}.")


def _distances(correlation: Floats, is_signed: bool) -> Floats:
    return 1 - np.minimum(correlation if is_signed else np.abs(correlation), 1)


def _component_distances(matrix: Floats, is_signed: bool, owners: Ints, coefficients: Floats, merge: Merge) -> Floats:
    """A group's standardised attributes times their `coefficients` add up to its component, with variance 1."""
    owners[owners == merge.second] = merge.first
    members = np.flatnonzero(owners == merge.first)
    group = _group(matrix, members)
    coefficients[members] = group.correlations / group.eigenvalue
    with_attributes = coefficients[members] @ matrix[members]
    with_groups = np.bincount(owners, with_attributes * coefficients).astype(np.float64)
    return _distances(with_groups[merge.others], is_signed)


def _group(matrix: Floats, members: Ints) -> Group:
    """The loadings are turned to a positive sum or, where that is 0, so that the representative's is positive."""
    eigenvalue, loadings = _first_component(matrix[np.ix_(members, members)])
    best = int((np.abs(loadings) >= np.abs(loadings).max() - _ROUNDING).argmax())
    lean = loadings.sum() if abs(loadings.sum()) > _ROUNDING else loadings[best]
    return Group(members, (loadings * np.sign(lean) * np.sqrt(eigenvalue)).clip(-1, 1), eigenvalue, members.item(best))


def _first_component(matrix: Floats) -> tuple[float, Floats]:
    if len(matrix) <= _LARGEST_SOLVED_IN_FULL:
        values, vectors = np.linalg.eigh(matrix)
    else:  # a group that grows by one attribute at a time would make full solutions cost d to the fourth power
        from scipy.sparse.linalg import eigsh

        values, vectors = eigsh(matrix, 1, which="LA", v0=np.random.default_rng(0).normal(size=len(matrix)))
    return float(values[-1]), vectors[:, -1]
