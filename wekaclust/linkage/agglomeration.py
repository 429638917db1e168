"""The merge loop: join the pair of least value again and again (the generic algorithm of Müllner, 2011)."""

from collections.abc import Callable

from wekaclust.arrays import Floats
from wekaclust.linkage.dendrogram import Dendrogram
from wekaclust.linkage.forest import Forest
from wekaclust.linkage.links import Link, Merge
from wekaclust.linkage.pair_table import PairTable
from wekaclust.progress import track

Update = Callable[[Merge], Floats]  # as `Link.values_after`


class Agglomeration:
    """A table of values that is kept in step with a forest. Among equal pairs, that of the lowest ids merges first."""

    def __init__(self, table: PairTable, forest: Forest, update: Update) -> None:
        self.table = table
        self.forest = forest
        self._update = update

    @classmethod
    def of_link(cls, link: Link) -> "Agglomeration":
        return cls(link.first_table(), link.forest, link.values_after)

    def whole_tree(self) -> Dendrogram:
        self.merge_until(1)
        return self.forest.tree()

    def merge_until(self, clusters: int, inspect: Callable[[Merge], None] | None = None) -> None:
        """Merge until so many clusters are left. `inspect` sees each merge between its two steps."""
        for _ in track(range(len(self.forest.live) - clusters), "Merging"):
            first, second, _value = self.table.least()
            merge = self.begin_merge(first, second)
            if inspect is not None:
                inspect(merge)
            self.finish_merge(merge)

    def begin_merge(self, first: int, second: int) -> Merge:
        """Read the values of both clusters, and take the second out of the table."""
        others = self.forest.others(first, second)
        first_size = self.forest.sizes.item(first)
        second_size = self.forest.sizes.item(second)
        value = self.table.value(first, second)
        to_first = self.table.read(first, others)
        to_second = self.table.take(second, others)
        self.table.hide(first, second)
        return Merge(first, second, first_size, second_size, value, others, to_first, to_second)

    def finish_merge(self, merge: Merge) -> Floats:
        """Put the union in the place of the first cluster. Returns the values of its pairs with the others."""
        self.forest.merge(merge.first, merge.second, merge.value)
        values = self._update(merge)
        self.table.write(merge.first, merge.others, values)
        return values
