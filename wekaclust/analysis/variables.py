"""Clustering the attributes, by their correlations and their groups' first principal components."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wekaclust.analysis.correlation import correlations
from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.linkage import textbook_links
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.linkage.links import Merge
from wekaclust.linkage.schedule import clusters_at
from wekaclust.progress import note

COMPONENT = "COMPONENT"
LINKS = (COMPONENT, *textbook_links.LINKS)
USUAL_SIMILARITY = 0.7
_ROUNDING = 1e-9  # correlations and loadings that differ by less count as equal
_LARGEST_SOLVED_IN_FULL = 128


class Group(NamedTuple):
    members: Ints  # ascending columns
    correlations: Floats  # of each member with the group's component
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
        """The result as `--json` gives it."""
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
    """Merge the attributes into a tree. Cut it into `clusters` groups or else at the first merge below `similarity`."""
    matrix = correlations(data)
    distances = _distances(matrix, is_signed)
    if link == COMPONENT:
        owners = np.arange(len(matrix))
        coefficients = np.ones(len(matrix))
        update = partial(_component_distances, matrix, is_signed, owners, coefficients)
        tree = textbook_links.merge_all(textbook_links.table_of(distances), update)
    else:
        tree = textbook_links.matrix_tree(link, distances)
    if clusters and clusters > len(matrix):
        note(f"there are only {len(matrix)} attributes, so each is a group of its own.")
    group_count = clusters or clusters_at(tree, 1 - similarity + _ROUNDING)
    labels = tree.cut(group_count).labels()
    groups = [_group(matrix, np.flatnonzero(labels == label)) for label in range(labels.max() + 1)]
    threshold = None if clusters else similarity
    return VariableClusters(data.names, link, is_signed, threshold, tree, groups)


def _distances(correlation: Floats, is_signed: bool) -> Floats:
    similarity = correlation if is_signed else np.abs(correlation)
    return 1 - np.minimum(similarity, 1)


def _component_distances(matrix: Floats, is_signed: bool, owners: Ints, coefficients: Floats, merge: Merge) -> Floats:
    """The distances from a newly merged group to the others, by the correlations of their components.

    This updates `owners`, the group of each attribute, and `coefficients`. A group's standardised attributes times
    their coefficients add up to its component, with variance 1.
    """
    owners[owners == merge.second] = merge.first
    members = np.flatnonzero(owners == merge.first)
    group = _group(matrix, members)
    coefficients[members] = group.correlations / group.eigenvalue
    with_attributes = coefficients[members] @ matrix[members]
    with_groups = np.bincount(owners, with_attributes * coefficients).astype(np.float64)
    return _distances(with_groups[merge.others], is_signed)


def _group(matrix: Floats, members: Ints) -> Group:
    """The group of these attributes, with its first principal component.

    An eigenvector's sign is arbitrary. It is chosen to make the sum of the loadings positive or, where that is 0, the
    representative's loading.
    """
    eigenvalue, loadings = _first_component(matrix[np.ix_(members, members)])
    magnitudes = np.abs(loadings)
    best = int((magnitudes >= magnitudes.max() - _ROUNDING).argmax())
    loading_sum = loadings.sum()
    sign = np.sign(loading_sum if abs(loading_sum) > _ROUNDING else loadings[best])
    with_component = (loadings * sign * np.sqrt(eigenvalue)).clip(-1, 1)
    return Group(members, with_component, eigenvalue, members.item(best))


def _first_component(matrix: Floats) -> tuple[float, Floats]:
    """The largest eigenvalue, and its eigenvector."""
    if len(matrix) <= _LARGEST_SOLVED_IN_FULL:
        values, vectors = np.linalg.eigh(matrix)
    else:  # a group that grows by one attribute at a time would make full solutions cost d to the fourth power
        from scipy.sparse.linalg import eigsh

        start = np.random.default_rng(0).normal(size=len(matrix))
        values, vectors = eigsh(matrix, 1, which="LA", v0=start)
    return float(values[-1]), vectors[:, -1]
