"""What can stand on an axis or give the colour: an attribute, the cluster or the row's number."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from wekaclust.analysis.indices import Metrics
from wekaclust.arrays import Floats, Ints
from wekaclust.data.arff.carried import with_carried_cells
from wekaclust.data.dataset import DATE, NUMBER_KINDS, NUMERIC, Dataset, free_name
from wekaclust.data.ranges import find_column, find_columns
from wekaclust.errors import shown
from wekaclust.evaluation.modes import Run
from wekaclust.fitting.base import UNCLUSTERED
from wekaclust.progress import note

_LARGEST = 1e150  # beyond it, the arithmetic of an axis overflows


class Column(NamedTuple):
    name: str
    values: Floats  # NaN where missing
    labels: Sequence[str] | None = None  # None for numbers and dates
    is_date: bool = False
    is_cluster: bool = False

    @property
    def missing_name(self) -> str:
        return "unclustered" if self.is_cluster else "missing"

    def take(self, rows: Ints) -> "Column":
        return self._replace(values=self.values[rows])

    def codes(self) -> Ints:
        """The number of each row's label, or -1 where it is missing."""
        return np.nan_to_num(self.values, nan=-1).astype(np.int64)

    def text(self, value: float) -> str:
        if math.isnan(value):
            return "?"
        if self.labels is not None:
            return self.labels[int(value)]
        if self.is_date:
            moment = str(np.datetime64(int(value), "ms"))
            return moment.removesuffix(".000").removesuffix("T00:00:00").replace("T", " ")
        return f"{value:.12g}"


class PlotTable(NamedTuple):
    """The rows to draw, and the run that evaluated them, if there is one."""

    rows: Dataset
    usual: list[int]  # the attributes to show if none are asked for
    run: Run | None = None
    metrics: Metrics | None = None  # of the run, if they have been measured already
    allowed: frozenset[str] | None = None  # the only attributes whose cells may be shown, if not all

    @classmethod
    def of_data(cls, data: Dataset, ignore: Sequence[str] = ()) -> "PlotTable":
        rows = data.without_index()
        ignored = set(find_columns(ignore, rows.names, "--ignore"))
        kept = [place for place in range(len(rows.names)) if place not in ignored]
        return cls(rows, _fit_for_axes(rows, kept))

    @classmethod
    def of_run(cls, run: Run) -> "PlotTable":
        rows = run.evaluation.rows.without_index()
        used = _places_of(run.model.used_names(), rows)
        return cls(rows, _fit_for_axes(rows, used), run)

    @classmethod
    def for_sharing(cls, run: Run, label: str | None) -> "PlotTable":
        """A table for others to see: only the attributes that were clustered, the class, and that called `label`."""
        used = run.model.used_names()
        allowed = {*used, label or ""} - {""}
        if run.mode.class_column is not None:
            allowed.add(run.data.names[run.mode.class_column])
        rows = run.evaluation.rows
        rows = rows.select(_places_of(allowed, rows))
        if label in rows.names and label not in used:
            rows = _with_spelled_names(rows, rows.names.index(label))
        usual = _fit_for_axes(rows, _places_of(used, rows))
        return cls(rows, usual, run, allowed=frozenset(allowed))

    @property
    def title(self) -> str:
        if self.run:
            return f"{self.run.scheme.name} on {label_text(self.run.data.relation)}"
        return label_text(self.rows.relation)

    def attribute(self, place: int) -> Column:
        attribute = self.rows.attributes[place]
        values = self.rows.select([place]).values[:, 0]
        is_beyond = np.abs(values) > _LARGEST
        if is_beyond.any():
            note(f"values of {shown(attribute.name)} beyond {_LARGEST:g} are drawn as missing.")
            values = np.where(is_beyond, np.nan, values)
        labels = None if attribute.kind in NUMBER_KINDS else attribute.labels
        return Column(attribute.name, values, labels, attribute.kind == DATE)

    def row_numbers(self) -> Column:
        return Column(free_name("row", self.rows.names), np.arange(1.0, len(self.rows) + 1))

    def clusters(self) -> Column:
        assert self.run
        labels = self.run.evaluation.labels
        names = [str(cluster) for cluster in range(len(self.run.evaluation.counts))]
        values = np.where(labels == UNCLUSTERED, np.nan, labels)
        return Column(free_name("cluster", self.rows.names), values, names, is_cluster=True)

    def find(self, wanted: str, flag: str) -> Column:
        """The column that the user names under this flag: an attribute, `cluster` or `row`."""
        if self.run and wanted == free_name("cluster", self.rows.names):
            return self.clusters()
        if wanted == free_name("row", self.rows.names):
            return self.row_numbers()
        return self.attribute(find_column(wanted, self.rows.names, flag))

    def places(self, wanted: Sequence[str]) -> list[int]:
        return find_columns(wanted, self.rows.names, "--attributes") or self.usual

    def usual_axes(self) -> list[Column]:
        """The columns for x and y. Numbers come before labels. A lone attribute is drawn against the row's number."""
        numbers_first = sorted(self.usual, key=lambda place: self.rows.attributes[place].kind not in NUMBER_KINDS)
        columns = [self.attribute(place) for place in numbers_first[:2]]
        if len(columns) < 2:
            columns.insert(0, self.row_numbers())
        return columns

    def usual_colour(self) -> Column | None:
        """The cluster or, as in the Explorer, the last attribute if it can be a class."""
        if self.run:
            return self.clusters()
        place = len(self.rows.names) - 1
        last = self.attribute(place)
        return last if last.labels and not is_identifier(self.rows, place) else None


def _with_spelled_names(data: Dataset, place: int) -> Dataset:
    """Numbers that name rows, such as 007, are shown as their file spells them."""
    declared, spelled = with_carried_cells(data, [data.names[place]])
    return spelled if declared[place].kind != NUMERIC or is_identifier(spelled, place) else data


def is_identifier(data: Dataset, place: int) -> bool:
    """Whether an attribute has about as many labels as there are rows."""
    return len(data.attributes[place].labels) > max(3, 0.9 * len(data))


def label_text(text: str, longest: int = 32) -> str:
    """The text on one line, and short enough to leave room for the plot."""
    text = "".join(character if character.isprintable() else " " for character in text[: longest + 1])
    wide_characters = sum(character >= "\u2e80" for character in text)  # Chinese ones are as wide as two letters
    if wide_characters > len(text) // 2:
        longest //= 2
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _places_of(names: Collection[str], data: Dataset) -> list[int]:
    return [place for place, name in enumerate(data.names) if name in names]


def _fit_for_axes(data: Dataset, places: list[int]) -> list[int]:
    """These attributes without the identifiers, which show no pattern. The result is never empty."""
    return [place for place in places if not is_identifier(data, place)] or places or [0]
