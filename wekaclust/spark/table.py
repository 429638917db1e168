"""A `Dataset` whose rows are on the executors."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.data.dataset import Attribute, Dataset, Extremes
from wekaclust.data.stacking import stacked
from wekaclust.spark.context import results
from wekaclust.spark.partitions import LazyPartition, new_key

T = TypeVar("T")


class Summary(NamedTuple):
    """What the driver needs to know of one partition."""

    size: int
    weight: float
    is_weighted: bool
    extremes: Extremes

    @classmethod
    def of(cls, partition: LazyPartition) -> "Summary":
        rows = partition.rows()
        return cls(len(rows), rows.total_weight, rows.is_weighted, rows.extremes)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Table(Dataset):
    """The driver's handle on the rows. Its own cells are empty, and it lacks the labels of carried attributes."""

    is_in_parts = True
    rdd: Any  # with one `LazyPartition` in each of its partitions
    sizes: list[int]  # the rows in each

    @classmethod
    def of(cls, relation: str, attributes: Sequence[Attribute], rdd: Any, sizes: list[int] | None = None) -> "Table":
        """Without `sizes`, this runs a job to count the rows."""
        summaries = None
        if not sizes:
            summaries = results(rdd, Summary.of)
            sizes = [each.size for each in summaries]
        no_cells = np.zeros((0, len(attributes)))
        table = cls(relation, tuple(attributes), no_cells, np.zeros(0), rdd=rdd, sizes=sizes)
        if summaries:
            vars(table)["_summaries"] = summaries  # fills the cached property, which spares a second job
        return table

    def __len__(self) -> int:
        return sum(self.sizes)

    @cached_property
    def _summaries(self) -> list[Summary]:
        return results(self.rdd, Summary.of)

    @cached_property
    def values(self) -> Floats:
        raise TypeError("the rows are on Spark's executors")

    @cached_property
    def is_weighted(self) -> bool:
        return any(each.is_weighted for each in self._summaries)

    @cached_property
    def total_weight(self) -> float:
        return sum(each.weight for each in self._summaries)

    @cached_property
    def extremes(self) -> Extremes:
        lowest, highest, has_missing = zip(*(each.extremes for each in self._summaries), strict=True)
        return Extremes(np.fmin.reduce(lowest), np.fmax.reduce(highest), np.any(has_missing, axis=0))

    def part_sizes(self) -> list[int]:
        return self.sizes

    def each_from(self, function: Callable[[Dataset, int], T]) -> list[T]:
        starts = self._starts().tolist()
        return results(self.rdd, lambda partition: function(partition.rows(), starts[partition.number]))

    def derived(self, convert: Callable[[Dataset], Dataset]) -> "Table":
        return Table.of(self.relation, self.attributes, self._converted(convert))

    def by_row(self, label: Callable[[Dataset], Ints]) -> Ints:
        return np.zeros(0, dtype=np.int64)

    def take(self, rows: Ints | Sequence[int]) -> Dataset:
        """Bring these rows into the driver's memory. They should be few; `shuffled` is for many."""
        wanted = np.asarray(rows, dtype=np.int64)
        if not len(wanted):
            return Dataset(self.relation, self.attributes, self.cells, self.weights)
        starts = self._starts()
        partition_of = starts.searchsorted(wanted, side="right") - 1

        def fetch(partition: LazyPartition) -> Dataset | None:
            own = wanted[partition_of == partition.number] - starts[partition.number]
            if not len(own):
                return None
            return replace(partition.rows().take(own), as_read=None)

        found = stacked([part for part in results(self.rdd, fetch) if part is not None])
        # The rows arrive grouped by partition. The inverse of that permutation restores the order asked for.
        arrival_order = partition_of.argsort(kind="stable")
        return replace(found.take(arrival_order.argsort()), relation=self.relation)

    def mapped(self, convert: Callable[[Floats], Floats], attributes: Sequence[Attribute] | None = None) -> "Table":
        rdd = self._converted(lambda part: part.mapped(convert, attributes))
        return Table.of(self.relation, attributes or self.attributes, rdd, self.sizes)

    def select(self, columns: Sequence[int]) -> "Table":
        if list(columns) == list(range(len(self.attributes))):
            return self
        rdd = self._converted(lambda part: part.select(columns))
        return Table.of(self.relation, [self.attributes[column] for column in columns], rdd, self.sizes)

    def shuffled(self, order: Ints) -> "Table":
        """These rows in this order, in as many parts as before. They pass through Spark, and stay in its cache."""
        count = len(self.sizes)
        new_starts = len(order) * np.arange(count + 1) // count
        places = np.full(len(self), -1, dtype=np.int32)  # where each row goes, or -1 if it is left out
        places[order] = np.arange(len(order), dtype=np.int32)
        places_by_partition = [places[start:stop] for start, stop in pairwise(self._starts())]
        with_places = self.rdd.zip(self.rdd.context.parallelize(places_by_partition, count))
        grouped = with_places.flatMap(partial(_scatter, new_starts)).groupByKey(count, int)
        rdd = grouped.map(partial(_gather, new_key())).cache()
        return Table.of(self.relation, self.attributes, rdd, np.diff(new_starts).tolist())

    def _starts(self) -> Ints:
        """The number of each partition's first row, and then the number of rows."""
        return np.cumsum([0, *self.sizes])

    def _converted(self, convert: Callable[[Dataset], Dataset]) -> Any:
        """An RDD of the converted partitions. They are only computed with, so they drop the cells as read."""
        key = new_key()

        def converted(part: Dataset) -> Dataset:
            return replace(convert(part), as_read=None)

        return self.rdd.map(lambda partition: partition.converted(converted, key))


def _scatter(new_starts: Ints, pair: tuple[LazyPartition, Ints]) -> Iterable[tuple[int, tuple[Ints, Dataset]]]:
    """The map side of the shuffle: a partition's rows and their new places, keyed by their new partition."""
    partition, places = pair
    rows = partition.rows()
    order = places.argsort()
    bounds = places[order].searchsorted(new_starts)
    for target, (start, stop) in enumerate(pairwise(bounds)):
        # The first partition sends to every target, even no rows, so that an empty partition still exists.
        if start < stop or partition.number == 0:
            sent = order[start:stop]
            yield target, (places[sent], rows.take(sent))


def _gather(key: str, group: tuple[int, Iterable[tuple[Ints, Dataset]]]) -> LazyPartition:
    """The reduce side: one new partition, from rows that arrive in any order."""
    number, received = group
    places, parts = zip(*received, strict=True)
    rows = stacked(parts).take(np.concatenate(places).argsort())
    return LazyPartition(number, lambda: rows, key)
