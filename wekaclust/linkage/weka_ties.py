"""The merge loop, watched and corrected so that it settles ties as Weka does.

The loop prefers low ids, and Weka whatever its heap yields. Most data has no tie that matters, so the loop runs first
and looks out for one. If it meets any, it starts again, and the merges up to that height come from a `Replay`.
"""

import numpy as np

from wekaclust.data.dataset import Dataset
from wekaclust.geometry.pairs import pair_count, require_matrix
from wekaclust.geometry.space import Space
from wekaclust.geometry.spanning import spanning_tree
from wekaclust.linkage.agglomeration import Agglomeration
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.linkage.leaves import RowLeaves
from wekaclust.linkage.links import Link, Merge
from wekaclust.linkage.replay import Replay
from wekaclust.progress import track

ROWS_WORTH_REORDERING = 6000  # with fewer, the spanning tree costs more time than the new order saves


def require_tables(row_count: int, tables: int = 1) -> None:
    advice = "Use -L SINGLE, which needs none, a sample of the rows, or SimpleKMeans."
    require_matrix(row_count, tables * pair_count(row_count), advice)


def weka_tree(link_type: type[Link], space: Space, data: Dataset, clusters: int, ties_by_id: bool) -> Dendrogram:
    """Merge until so many clusters are left. Ties go to the lowest ids, or else as Weka's heap has them."""
    require_tables(len(data), link_type.tables)
    leaves = RowLeaves(space, data)
    limit = None
    if link_type.is_reducible and not ties_by_id and len(data) >= ROWS_WORTH_REORDERING:
        link = link_type(leaves)
        limit = _attempt_reordered(link, leaves, clusters)
        if limit is None:
            return _exact_tree(link)
    while True:
        link = link_type(leaves)
        limit = _Attempt(link, clusters, ties_by_id).run(limit)
        if limit is None:
            return _exact_tree(link)


def _attempt_reordered(link: Link, leaves: RowLeaves, clusters: int) -> float | None:
    """As `_Attempt.run`, but with the rows that will merge early in front, where the table's columns are short.

    Without ties the order of the rows changes nothing but the ids.
    """
    edges, _ = spanning_tree(leaves.space, leaves.data)
    _, first_mentions = np.unique(edges.ravel(), return_index=True)
    order = first_mentions.argsort()
    reordered = type(link)(RowLeaves(leaves.space, leaves.data.take(order)))
    limit = _Attempt(reordered, clusters, ties_by_id=False).run(None)
    if limit is not None:
        return limit
    original_ids = order.tolist()
    for (kept, absorbed), height in zip(reordered.forest.merged_pairs(), reordered.forest.heights, strict=True):
        first, second = sorted((original_ids[kept], original_ids[absorbed]))
        link.forest.merge(first, second, height)
        original_ids[kept] = first
    return None


def _exact_tree(link: Link) -> Dendrogram:
    tree = link.forest.tree()
    unions = np.array(link.forest.merged, dtype=np.int64).reshape(-1, 4)
    return tree.with_heights(link.exact(unions, tree.heights))


class _Attempt:
    """One agglomeration from single rows, whose merges are left in the link's forest."""

    def __init__(self, link: Link, clusters: int, ties_by_id: bool) -> None:
        self._link = link
        self._clusters = clusters
        self._ties_by_id = ties_by_id
        self._loop = Agglomeration.of_link(link)
        self._highest = -np.inf  # of the merges so far, with room for rounding
        self._limit_needed: float | None = None

    def run(self, limit: float | None) -> float | None:
        """Replay the heap up to the limit, and let the loop do the rest.

        Returns None if the merges are certainly Weka's, and otherwise the limit that would settle the ties met.
        """
        if limit is not None:
            self._replay(limit)
        if self._ties_by_id and self._link.is_exact:
            self._loop.merge_until(self._clusters)  # its own rule for ties is the one asked for
        else:
            self._loop.merge_until(self._clusters, self._watch_for_ties)
        return self._limit_needed

    def _replay(self, limit: float) -> None:
        """Make the merges that come before the first one above the limit."""
        link = self._link
        table = self._loop.table
        close_count = sum(int(np.count_nonzero(table.line(row) <= limit)) for row in range(table.count))
        replay = Replay(link.forest, close_count, self._ties_by_id, link.tables * table.cells.nbytes)
        for row in track(range(table.count), "Ordering ties"):
            line = table.line(row)
            close = np.flatnonzero(line <= limit)
            replay.add_row(row, row + 1 + close, line[close])

        for first, second, _ in replay.merges(self._clusters):
            merge = self._loop.begin_merge(first, second)
            values = self._loop.finish_merge(merge)
            maybe_close = np.flatnonzero(values <= limit * (1 + link.tolerance()))
            others = merge.others[maybe_close]
            exact_values = link.exact(link.forest.unions(first, others), values[maybe_close])
            is_close = exact_values <= limit
            replay.add_union(first, others[is_close], exact_values[is_close])

    def _watch_for_ties(self, merge: Merge) -> None:
        tied_up_to = merge.value * (1 + 2 * self._link.tolerance())
        self._highest = max(self._highest, tied_up_to)
        if self._has_rival(merge, tied_up_to):
            self._limit_needed = self._highest

    def _has_rival(self, merge: Merge, tied_up_to: float) -> bool:
        """Whether Weka might merge another pair first, and so come to another result."""
        if min(merge.to_first.min(initial=np.inf), merge.to_second.min(initial=np.inf)) <= tied_up_to:
            return True
        # That leaves pairs of two other clusters. Under a reducible link they merge next anyway, unless the cut comes
        # first. With `ties_by_id` the merges are listed, so their order shows.
        is_last = len(self._link.forest.live) == self._clusters + 1
        if self._link.is_reducible and not is_last and not self._ties_by_id:
            return False
        table = self._loop.table
        table.take(merge.first, merge.others)
        _, _, next_value = table.least()
        return next_value <= tied_up_to
