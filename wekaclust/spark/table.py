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
from wekaclust.spark.blocks import Block, new_key
from wekaclust.spark.context import results

T = TypeVar("T")


class Summary(NamedTuple):
    """Of one part."""

    size: int
    weight: float
    is_weighted: bool
    extremes: Extremes

    @classmethod
    def of(cls, block: Block) -> "Summary":
        rows = block.rows()
        return cls(len(rows), rows.total_weight, rows.is_weighted, rows.extremes)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Table(Dataset):
    """Its own cells are empty. An attribute that is only carried along has its labels in the parts alone."""

    is_in_parts = True
    blocks: Any  # an RDD with a `Block` in each partition
    sizes: list[int]

    @classmethod
    def of(cls, relation: str, attributes: Sequence[Attribute], blocks: Any, sizes: list[int] | None = None) -> "Table":
        summaries = None if sizes else results(blocks, Summary.of)
        sizes = sizes or [each.size for each in summaries or ()]
        table = cls(
            relation, tuple(attributes), np.zeros((0, len(attributes))), np.zeros(0), blocks=blocks, sizes=sizes
        )
        vars(table).update({"_summaries": summaries} if summaries else {})
        return table

    def __len__(self) -> int:
        return sum(self.sizes)

    @cached_property
    def _summaries(self) -> list[Summary]:
        return results(self.blocks, Summary.of)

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
        return results(self.blocks, lambda block: function(block.rows(), starts[block.number]))

    def derived(self, convert: Callable[[Dataset], Dataset]) -> "Table":
        return Table.of(self.relation, self.attributes, self._converted(convert))

    def by_row(self, label: Callable[[Dataset], Ints]) -> Ints:
        return np.zeros(0, dtype=np.int64)

    def take(self, rows: Ints | Sequence[int]) -> Dataset:
        """To the driver, so they should be few."""
        if not len(wanted := np.asarray(rows, dtype=np.int64)):
            return Dataset(self.relation, self.attributes, self.cells, self.weights)
        starts = self._starts()
        homes = starts.searchsorted(wanted, side="right") - 1

        def fetch(block: Block) -> list[Dataset]:
            own = wanted[homes == block.number] - starts[block.number]
            return [replace(block.rows().take(own), as_read=None)] if len(own) else []

        found = stacked([part for parts in results(self.blocks, fetch) for part in parts])
        return replace(found.take(homes.argsort(kind="stable").argsort()), relation=self.relation)

    def mapped(self, convert: Callable[[Floats], Floats], attributes: Sequence[Attribute] | None = None) -> "Table":
        blocks = self._converted(lambda part: part.mapped(convert, attributes))
        return Table.of(self.relation, attributes or self.attributes, blocks, self.sizes)

    def select(self, columns: Sequence[int]) -> "Table":
        if list(columns) == list(range(len(self.attributes))):
            return self
        blocks = self._converted(lambda part: part.select(columns))
        return Table.of(self.relation, [self.attributes[column] for column in columns], blocks, self.sizes)

    def shuffled(self, order: Ints) -> "Table":
        """These rows in this order, in as many parts as before. They pass through Spark, and stay in its cache."""
        count, context, starts = len(self.sizes), self.blocks.context, self._starts()
        cuts = len(order) * np.arange(count + 1) // count
        places = np.full(len(self), -1, dtype=np.int32)
        places[order] = np.arange(len(order), dtype=np.int32)
        own_places = context.parallelize([places[start:stop] for start, stop in pairwise(starts)], count)
        sent = self.blocks.zip(own_places).flatMap(partial(_parcels, cuts)).groupByKey(count, int)
        blocks = sent.map(partial(_gathered, new_key())).cache()
        return Table.of(self.relation, self.attributes, blocks, np.diff(cuts).tolist())

    def _starts(self) -> Ints:
        return np.cumsum([0, *self.sizes])

    def _converted(self, convert: Callable[[Dataset], Dataset]) -> Any:
        key = new_key()
        return self.blocks.map(lambda block: block.converted(lambda part: replace(convert(part), as_read=None), key))


def _parcels(cuts: Ints, pair: tuple[Block, Ints]) -> Iterable[tuple[int, tuple[Ints, Dataset]]]:
    """A block's rows for each new part, with their places. Every part hears from the first, so that none is missing."""
    block, places = pair
    rows, order = block.rows(), places.argsort()
    for part, (start, stop) in enumerate(pairwise(places[order].searchsorted(cuts))):
        if start < stop or block.number == 0:
            yield part, (places[order[start:stop]], rows.take(order[start:stop]))


def _gathered(key: str, received: tuple[int, Iterable[tuple[Ints, Dataset]]]) -> Block:
    places, parts = zip(*received[1], strict=True)
    rows = stacked(parts).take(np.concatenate(places).argsort())
    return Block(received[0], lambda: rows, key)
