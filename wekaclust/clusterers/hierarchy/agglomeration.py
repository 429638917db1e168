"""Merging the pair of least value again and again, for any link (the generic algorithm of Müllner, 2011)."""

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.hierarchy.links import Link, Merge
from wekaclust.clusterers.hierarchy.pairs import PairTable, require_tables
from wekaclust.clusterers.hierarchy.replay import Replay
from wekaclust.clusterers.hierarchy.tree import Tree
from wekaclust.data.dataset import Dataset
from wekaclust.distance.space import Space
from wekaclust.progress import track


def agglomerate(link_type: type[Link], space: Space, data: Dataset, clusters: int, ties_by_id: bool) -> Tree:
    """Merge until so many clusters are left. Ties go to the lowest ids, or else as Weka's heap has them.

    The search itself prefers low ids. If it meets a tie that Weka may settle otherwise, it starts again, and the
    merges up to that height come from a replay of the heap.
    """
    require_tables(len(data), link_type.tables)
    limit = None
    while True:
        search = _Search(link_type(space, data), clusters, ties_by_id)
        if limit is not None:
            search.replay(limit)
        if (limit := search.finish()) is None:
            return search.forest.tree()
        del search  # so that two tables never exist at once


class _Search:
    def __init__(self, link: Link, clusters: int, ties_by_id: bool) -> None:
        self.forest = link.forest
        self._link, self._clusters, self._ties_by_id = link, clusters, ties_by_id
        self._table = PairTable(len(link.data), link.first_lines())

    def replay(self, limit: float) -> None:
        """Make the merges that come before the first one above the limit."""
        table, link = self._table, self._link
        close_count = sum(int(np.count_nonzero(table.line(row) <= limit)) for row in range(table.count))
        replay = Replay(self.forest, close_count, self._ties_by_id, link.tables * table.cells.nbytes)
        for row in track(range(table.count), "Ordering ties"):
            line = table.line(row)
            close = np.flatnonzero(line <= limit)
            replay.add_row(row, row + 1 + close, line[close])
        for first, second, height in replay.merges(self._clusters):
            others, values = self._join(self._part(first, second), height)
            close = np.flatnonzero(values <= limit * (1 + link.tolerance()))
            others, values = others[close], link.exact(first, others[close], values[close])
            replay.add_union(first, others[values <= limit], values[values <= limit])

    def finish(self) -> float | None:
        """Make the other merges. If ties leave them in doubt, return the limit for a replay that settles them."""
        link, limit, highest = self._link, None, -np.inf
        is_sure = self._ties_by_id and link.is_exact
        for remaining in track(range(len(self.forest.live) - self._clusters, 0, -1), "Merging"):
            first, second, height = self._table.least()
            merge = self._part(first, second)
            reach = height * (1 + 2 * link.tolerance())
            highest = max(highest, reach)
            order_matters = remaining == 1 or self._ties_by_id or not link.is_reducible
            if not is_sure and self._has_rival(merge, reach, order_matters):
                limit = highest
            if limit is None and not link.is_exact:
                height = link.exact(first, np.array([second]), np.array([height])).item()
            self._join(merge, height)
        return limit

    def _part(self, first: int, second: int) -> Merge:
        """Take the second cluster out of the table."""
        table, sizes, others = self._table, self.forest.sizes, self.forest.others(first, second)
        value, lines = table.value(first, second), (table.read(first, others), table.read(second, others))
        table.remove(second, self.forest.live)
        return Merge(first, second, sizes.item(first), sizes.item(second), value, others, *lines)

    def _has_rival(self, merge: Merge, reach: float, among_all_pairs: bool) -> bool:
        if min(merge.to_first.min(initial=np.inf), merge.to_second.min(initial=np.inf)) <= reach:
            return True
        if not among_all_pairs:
            return False
        self._table.remove(merge.first, merge.others)
        return self._table.least()[2] <= reach

    def _join(self, merge: Merge, height: float) -> tuple[Ints, Floats]:
        self.forest.merge(merge.first, merge.second, height)
        values = self._link.values_after(merge)
        self._table.write(merge.first, merge.others, values)
        return merge.others, values
