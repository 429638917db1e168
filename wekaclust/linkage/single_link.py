"""The single link, whose merges are the edges of a minimum spanning tree (Gower and Ross, 1969).

The spanning tree gives every height, and the clusters that exist once all the merges of a height are made. It leaves
open only the order of equal merges, for which there are two rules: `single_ties_by_row` and `single_ties_by_heap`.
"""

import numpy as np

from wekaclust.arrays import Bools, Floats
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.space import Space
from wekaclust.geometry.spanning import spanning_tree
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.linkage.single_ties_by_heap import merges_by_heap
from wekaclust.linkage.single_ties_by_row import merges_by_row


def single_link(space: Space, data: Dataset, clusters: int, ties_by_id: bool, any_shape: bool = False) -> Dendrogram:
    """Merge until so many clusters are left. Ties go to the lowest ids, or else as Weka's heap has them.

    With `any_shape`, the heap's order is followed only as far as it decides the clusters.
    """
    edges, lengths = spanning_tree(space, data)
    merge_count = max(0, len(data) - clusters)
    tree = Dendrogram.from_pairs(len(data), edges[:merge_count].tolist(), lengths[:merge_count])
    needs_ordering = _needs_ordering(tree, lengths, ties_by_id, any_shape)
    if not needs_ordering.any():
        return tree

    limit = float(tree.heights[needs_ordering][-1])
    is_short = lengths <= limit
    if ties_by_id:
        pairs = merges_by_row(space, data, edges[is_short], lengths[is_short])
    else:
        pairs = merges_by_heap(space, data, np.unique(edges[is_short]), limit, clusters)
    # Whatever their order, the merges up to the limit leave the same clusters, so the longer edges still hold.
    pairs += edges[len(pairs) : merge_count].tolist()
    return Dendrogram.from_pairs(len(data), pairs[:merge_count], tree.heights)


def _needs_ordering(tree: Dendrogram, lengths: Floats, ties_by_id: bool, any_shape: bool) -> Bools:
    """For each merge of the tree, whether it is part of a tie that shows in the result."""
    merge_count = len(tree.heights)
    equals_next = np.append(lengths[:-1] == lengths[1:], False)[:merge_count]
    if ties_by_id:
        return equals_next
    # The heap's merges are never listed in order, so a tie shows only across the cut, or in the shape of the tree.
    is_last = np.arange(merge_count) == merge_count - 1
    crosses_cut = equals_next & is_last
    if any_shape:
        return crosses_cut
    node_heights = np.concatenate([np.full(tree.leaf_count, -1.0), tree.heights])
    builds_on_equal = (node_heights[tree.left] == tree.heights) | (node_heights[tree.right] == tree.heights)
    return crosses_cut | builds_on_equal
