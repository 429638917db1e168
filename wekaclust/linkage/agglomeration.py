"""Merging the pair of least value again and again, for any link (the generic algorithm of Müllner, 2011)."""

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.space import Space
from wekaclust.geometry.spanning import spanning_tree
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.linkage.links import Link, Merge
from wekaclust.linkage.pair_table import require_tables
from wekaclust.linkage.replay import Replay
from wekaclust.progress import track

ROWS_WORTH_REORDERING = 6000


def agglomerate(link_type: type[Link], space: Space, data: Dataset, clusters: int, ties_by_id: bool) -> Dendrogram:
    """Merge until so many clusters are left. Ties go to the lowest ids, or else as Weka's heap has them.

    The search itself prefers low ids. If it meets a tie that Weka may settle otherwise, it starts again, and the
    merges up to that height come from a replay of the heap.
    """
    require_tables(len(data), link_type.tables)
    limit = None
    if link_type.is_reducible and not ties_by_id and len(data) >= ROWS_WORTH_REORDERING:
        link = link_type(space, data)
        if (limit := _search_reordered(link, clusters)) is None:
            return _exact_tree(link)
    while True:
        link = link_type(space, data)
        if (limit := _Search(link, clusters, ties_by_id).run(limit)) is None:
            return _exact_tree(link)


def _search_reordered(link: Link, clusters: int) -> float | None:
    """As `_Search.run`, with the rows that will merge early in front, where the table's columns are short.

    Without ties the order of the rows changes nothing but the ids.
    """
    edges, _ = spanning_tree(link.space, link.data)
    order = np.unique(edges.ravel(), return_index=True)[1].argsort()
    reordered = type(link)(link.space, link.data.take(order))
    if (limit := _Search(reordered, clusters, ties_by_id=False).run(None)) is None:
        ids = order.tolist()
        for (kept, absorbed, *_), height in zip(reordered.forest.merged, reordered.forest.heights, strict=True):
            ids[kept], second = sorted((ids[kept], ids[absorbed]))
            link.forest.merge(ids[kept], second, height)
    return limit


def _exact_tree(link: Link) -> Dendrogram:
    tree = link.forest.tree()
    heights = link.exact(np.array(link.forest.merged, dtype=np.int64).reshape(-1, 4), tree.heights)
    return tree._replace(heights=heights, right_heights=heights)


class _Search:
    def __init__(self, link: Link, clusters: int, ties_by_id: bool) -> None:
        self._forest = link.forest
        self._link, self._clusters, self._ties_by_id = link, clusters, ties_by_id
        self._table = link.first_table()

    def run(self, limit: float | None) -> float | None:
        """Replay up to the limit and search on. If ties leave a doubt, return the limit that would settle them."""
        if limit is not None:
            self._replay(limit)
        return self._finish()

    def _replay(self, limit: float) -> None:
        """Make the merges that come before the first one above the limit."""
        table, link = self._table, self._link
        close_count = sum(int(np.count_nonzero(table.line(row) <= limit)) for row in range(table.count))
        replay = Replay(self._forest, close_count, self._ties_by_id, link.tables * table.cells.nbytes)
        for row in track(range(table.count), "Ordering ties"):
            line = table.line(row)
            close = np.flatnonzero(line <= limit)
            replay.add_row(row, row + 1 + close, line[close])
        for first, second, _ in replay.merges(self._clusters):
            others, values = self._join(self._part(first, second))
            close = np.flatnonzero(values <= limit * (1 + link.tolerance()))
            others, values = others[close], link.exact(self._forest.unions(first, others[close]), values[close])
            replay.add_union(first, others[values <= limit], values[values <= limit])

    def _finish(self) -> float | None:
        link, limit, highest = self._link, None, -np.inf
        is_sure = self._ties_by_id and link.is_exact
        for remaining in track(range(len(self._forest.live) - self._clusters, 0, -1), "Merging"):
            first, second, height = self._table.least()
            merge = self._part(first, second)
            reach = height * (1 + 2 * link.tolerance())
            highest = max(highest, reach)
            order_matters = remaining == 1 or self._ties_by_id or not link.is_reducible
            if not is_sure and self._has_rival(merge, reach, order_matters):
                limit = highest
            self._join(merge)
        return limit

    def _part(self, first: int, second: int) -> Merge:
        """Take the second cluster out of the table."""
        table, sizes, others = self._table, self._forest.sizes, self._forest.others(first, second)
        value, lines = table.value(first, second), (table.read(first, others), table.take(second, others))
        table.hide(first, second)
        return Merge(first, second, sizes.item(first), sizes.item(second), value, others, *lines)

    def _has_rival(self, merge: Merge, reach: float, among_all_pairs: bool) -> bool:
        if min(merge.to_first.min(initial=np.inf), merge.to_second.min(initial=np.inf)) <= reach:
            return True
        if not among_all_pairs:
            return False
        self._table.take(merge.first, merge.others)
        return self._table.least()[2] <= reach

    def _join(self, merge: Merge) -> tuple[Ints, Floats]:
        self._forest.merge(merge.first, merge.second, merge.value)
        values = self._link.values_after(merge)
        self._table.write(merge.first, merge.others, values)
        return merge.others, values
