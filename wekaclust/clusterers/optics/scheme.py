"""OPTICS."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.clusterers.optics.ordering import order_rows
from wekaclust.compat.numbers import LARGEST_DOUBLE, positional
from wekaclust.data.arff.writer import row_lines
from wekaclust.data.dataset import Dataset
from wekaclust.errors import OptionError, shown
from wekaclust.files import writing
from wekaclust.fitting.base import UNCLUSTERED, Assignment
from wekaclust.fitting.core_listing import listing
from wekaclust.fitting.core_rows import RadiusClusterer, RadiusModel
from wekaclust.fitting.preparation import prepare
from wekaclust.geometry.kdtree import KDTree
from wekaclust.geometry.search import kth_nearest, reduced_radius
from wekaclust.progress import note
from wekaclust.scheme.options import option, optional_number

_RULE_WIDTH = 92
_ROW_WIDTH = 40
_DECIMALS = 3


@dataclass(frozen=True, kw_only=True)
class OPTICS(RadiusClusterer):
    """Order the rows so that dense groups show as valleys of reachability (Ankerst et al., 1999).

    Neighbours are at most -E apart. There are clusters only with -cut, and a new row then takes that of the nearest
    row that is core at the cut and no farther than it, if any.
    """

    writes_file: bool = option("-F", False, "Also write the listing to OPTICS_<date>--<time>.TXT in this folder.")
    no_window: bool = option("-no-gui", False, "Accepted as in Weka; no window ever opens.")
    database: str = option("-db-output", ".", "Accepted as in Weka; no Java object is written.", placeholder="FILE")
    cut: float | None = optional_number(
        "-cut", "Form clusters as DBSCAN would with this radius, which may be up to -E. Not in Weka.", minimum=0
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.cut is not None and self.cut > self.radius:
            cut = positional(self.cut)
            radius = positional(self.radius)
            raise OptionError(f"OPTICS: -cut {cut} is above -E {radius}, where the ordering ends. Raise -E.")

    def fit(self, data: Dataset) -> "OPTICSModel":
        started = time.perf_counter()
        training = prepare(self, data)
        space = training.space
        tree = KDTree.build(space.axes, training.points)
        radius = reduced_radius(space.axes, self.radius, inclusive=True)
        _, reduced_core = kth_nearest(tree, tree.points, self.min_rows, radius)
        order, reachabilities = order_rows(tree, radius, reduced_core)
        core_distances = space.to_distances(tree.by_row(reduced_core))
        labels, is_core = self._extract(order, core_distances, reachabilities)
        model = OPTICSModel(
            scheme=self,
            attributes=data.attributes,
            cluster_count=int(labels.max()) + 1,
            labels=labels,
            rows=training.filled,
            fills=training.fills,
            space=space,
            is_core=is_core,
            seconds=time.perf_counter() - started,
            order=order,
            core_distances=core_distances,
            reachabilities=reachabilities,
        )
        if self.writes_file:
            _write_listing(model)
        if not os.path.isdir(self.database):
            note(f"-db-output {shown(self.database)} is not written: it would be a Java object. -F writes text.")
        return model

    def _extract(self, order: Ints, core_distances: Floats, reachabilities: Floats) -> tuple[Ints, Bools]:
        """The labels, and which rows are core at the cut. A core row that is out of reach starts the next cluster."""
        labels = np.full(len(order), UNCLUSTERED)
        if self.cut is None:
            note("OPTICS only orders the rows, as in Weka. -cut extracts the clusters at a reachability.")
            return labels, np.zeros(len(order), dtype=bool)
        cut = min(self.cut, LARGEST_DOUBLE)  # what is undefined lies beyond every cut
        is_core = core_distances <= cut
        is_reached = reachabilities <= cut
        if not is_core.any():
            options = f"-M {self.min_rows} rows within -cut {positional(self.cut)}"
            note(f"OPTICS found no cluster, because no row has {options}. Raise -cut or lower -M.")
        starts_cluster = is_core & ~is_reached
        labels[order] = starts_cluster[order].cumsum() - 1
        return np.where(is_core | is_reached, labels, UNCLUSTERED), is_core


@dataclass(frozen=True, eq=False, repr=False)
class OPTICSModel(RadiusModel):
    scheme: OPTICS
    order: Ints  # the training rows, as listed
    core_distances: Floats  # by row; infinite where undefined
    reachabilities: Floats  # likewise

    def _score(self, data: Dataset) -> Assignment:
        radius = reduced_radius(self.space.axes, self.scheme.cut or 0.0, inclusive=True)
        return self._by_nearest_core(data, radius)

    def parameters(self) -> dict[str, Any]:
        ordering = {"order": self.order, "core_distances": self.core_distances, "reachabilities": self.reachabilities}
        return super().parameters() | ordering

    def describe(self) -> str:
        heading = self._heading(_RULE_WIDTH, f"Write results to file: {'yes' if self.scheme.writes_file else 'no'}")
        return "".join([heading, *self.lines(), "\n"])

    def lines(self) -> Iterator[str]:
        """The listing, in pieces."""

        def columns_of(listed: Ints) -> list[list[str]]:
            return [_distance_texts(self.core_distances[listed]), _distance_texts(self.reachabilities[listed])]

        return listing(self.rows, self.order, _ROW_WIDTH, "c_dist: %-12.12s r_dist: %s", columns_of)


def _distance_texts(distances: Floats) -> list[str]:
    """Weka rounds these as it does ARFF values, so the ARFF writer formats them, with undefined ones as missing."""
    values = np.where(np.isinf(distances), np.nan, distances)
    column = Dataset.from_array(values[:, None])
    text = b"".join(row_lines(column, _DECIMALS)).decode()
    return text.replace("?", "UNDEFINED   ").splitlines()


def _write_listing(model: OPTICSModel) -> None:
    now = time.localtime()
    name = f"OPTICS_{now.tm_mday}-{now.tm_mon}-{now.tm_year}--{now.tm_hour}-{now.tm_min}-{now.tm_sec}.TXT"
    with writing(name) as file:
        for piece in model.lines():
            file.write(piece.encode())
    note(f"OPTICS wrote its listing to {name}.")
