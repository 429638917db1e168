"""Whole trees under the textbook links, chosen by name. Among equally near pairs the lowest rows merge first."""

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.pairs import pair_count, require_matrix
from wekaclust.geometry.space import Space
from wekaclust.linkage import links
from wekaclust.linkage.agglomeration import Agglomeration, Update
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.linkage.forest import Forest
from wekaclust.linkage.leaves import Leaves, MatrixLeaves, RowLeaves
from wekaclust.linkage.pair_table import PairTable
from wekaclust.linkage.single_link import single_link
from wekaclust.linkage.ward import ward_by_centres

LINKS = ("SINGLE", "COMPLETE", "AVERAGE", "CENTROID", "WARD", "MEDIAN")
SINGLE, COMPLETE, AVERAGE, CENTROID, WARD, MEDIAN = LINKS
ON_SQUARES = (CENTROID, WARD)  # the links that work on squared Euclidean distances

_LINK_TYPES: dict[str, type[links.Link]] = {
    SINGLE: links.SingleLink,
    COMPLETE: links.CompleteLink,
    AVERAGE: links.AverageLink,
    CENTROID: links.CentroidLink,
    WARD: links.WardLink,
    MEDIAN: links.MedianLink,
}


def ward_tree(space: Space, data: Dataset) -> Dendrogram:
    """The tree of Ward's method, for rows that miss no value and weigh more than 0."""
    return row_tree(WARD, space, data)


def row_tree(link: str, space: Space, data: Dataset) -> Dendrogram:
    """The tree of the rows. The links `ON_SQUARES` take Euclidean distances, whatever the space's own norm."""
    if link == SINGLE:
        return single_link(space, data, clusters=1, ties_by_id=True)
    if link not in ON_SQUARES:
        return _row_tree_by_table(link, space, data)

    links.require_coordinates(link, space)
    if link == WARD and not space.axes.is_nominal.any():
        tree = ward_by_centres(space.squared(), data)
    else:
        tree = _row_tree_by_table(link, space.squared(), data)
    wants_squared_heights = space.offers.products and not space.offers.means
    if wants_squared_heights:
        return tree
    return tree.with_heights(np.sqrt(tree.heights))


def matrix_tree(link: str, distances: Floats) -> Dendrogram:
    """The tree from a square matrix of distances."""
    if link not in ON_SQUARES:
        return _tree_by_table(link, MatrixLeaves(distances))
    tree = _tree_by_table(link, MatrixLeaves(distances**2))
    return tree.with_heights(np.sqrt(tree.heights))


def table_of(matrix: Floats) -> PairTable:
    """A square matrix in the form that `merge_all` takes."""
    return PairTable.of_matrix(matrix)


def merge_all(table: PairTable, update: Update) -> Dendrogram:
    """The tree under a link of the caller's own, given as a function. The table is used up."""
    return Agglomeration(table, Forest(table.count), update).whole_tree()


def _row_tree_by_table(link: str, space: Space, data: Dataset) -> Dendrogram:
    advice = "Use a sample of the rows, or AGNES -L SINGLE or, on numbers, -L WARD, which need none."
    require_matrix(len(data), _LINK_TYPES[link].tables * pair_count(len(data)), advice)
    return _tree_by_table(link, RowLeaves(space, data))


def _tree_by_table(link: str, leaves: Leaves) -> Dendrogram:
    link_type = _LINK_TYPES[link]
    return Agglomeration.of_link(link_type(leaves)).whole_tree()
