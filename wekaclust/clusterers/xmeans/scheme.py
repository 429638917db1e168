"""XMeans: its options, files and text. `search.py` has the algorithm."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.clusterers.xmeans.search import Counters, Search, SearchOptions, nearest_labels
from wekaclust.compat.numbers import fixed, java_double
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import NUMBER_KINDS, Dataset
from wekaclust.data.finite import refuse_infinite, refuse_large
from wekaclust.errors import DataError, OptionError
from wekaclust.filters.missing import Fills
from wekaclust.fitting.base import Assignment, Clusterer, Model
from wekaclust.fitting.checks import REFUSES_WEIGHTS, Needs
from wekaclust.fitting.preparation import Training, prepare
from wekaclust.geometry.distances import Distance, EuclideanDistance, distance_option
from wekaclust.geometry.space import Space
from wekaclust.memory import require_memory
from wekaclust.progress import note, note_difference
from wekaclust.scheme.options import debug_option, option, seed_option, unchecked_option

_DEFAULT_TREE = (
    'weka.core.neighboursearch.KDTree -A "weka.core.EuclideanDistance -R first-last"'
    " -S weka.core.neighboursearch.kdtrees.SlidingMidPointOfWidestSide -W 0.01 -L 40 -N"
)
_FILLED = "-weka.filters.unsupervised.attribute.ReplaceMissingValues"


@dataclass(frozen=True, kw_only=True)
class XMeans(Clusterer):
    """k-means that splits clusters in two while the Bayesian information criterion rises (Pelleg and Moore, 2000).

    Centres are means, whatever the distance. A round can at most double their number, so raise -I along with -H.
    """

    max_rounds: int = option("-I", 1, "Most rounds of k-means and splitting.", minimum=1)
    max_passes: int = option("-M", 1000, "Most k-means passes in a round; negative for no limit.")
    max_child_passes: int = option("-J", 1000, "Most 2-means passes when a split is tried; negative for no limit.")
    min_clusters: int = option("-L", 2, "Clusters to start with.", minimum=1)
    max_clusters: int = option("-H", 4, "Most clusters.", minimum=1)
    binary_distance: float = option("-B", 1.0, "Accepted as in Weka, where it has no effect either.")
    use_tree: bool = option("-use-kdtree", False, "Accepted as in Weka. The result is the same without a tree.")
    tree: str = option("-K", "", "Weka's KDTree with its options. It is only echoed.", placeholder="SCHEME")
    cutoff: float = option("-C", 0.0, "Share of the clusters to split anyway when no split is better by itself.")
    distance: Distance = distance_option("-D")
    starts_file: str = option("-N", "", "Start from the centres in this file instead of -L rows.", placeholder="FILE")
    centres_file: str = option("-O", "", "Write the final centres to this ARFF file.", placeholder="FILE")
    trace_level: int = option("-U", 0, "Above 0, trace each round on standard error.")
    directions_file: str = option("-Y", "", "Split along this file's rows in turn, not at random.", placeholder="FILE")
    seed: int = seed_option(10)
    debug: bool = debug_option("The same as -U 1.")
    unchecked: bool = unchecked_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_clusters > self.max_clusters:
            raise OptionError(f"{self.name}: -L {self.min_clusters} is above -H {self.max_clusters}. Raise -H.")
        for flag, passes in (("-M", self.max_passes), ("-J", self.max_child_passes)):
            if not passes:
                raise OptionError(f"{self.name}: {flag} must be at least 1, or negative for no limit, not 0.")

    def as_echoed(self) -> "XMeans":
        return replace(self, tree=(self.tree or _DEFAULT_TREE) if self.use_tree else "")

    def option_words(self) -> list[str]:
        words = super().option_words()
        if not self.trace_level:
            place = words.index("-U")
            del words[place : place + 2]
        return words

    def files(self) -> tuple[list[str], list[str]]:
        inputs = [path for path in (self.starts_file, self.directions_file) if path]
        outputs = [self.centres_file] if self.centres_file else []
        return inputs, outputs

    def needs(self) -> Needs:
        return Needs(NUMBER_KINDS, REFUSES_WEIGHTS, self.unchecked, squares=self.distance.raw)

    def fit(self, data: Dataset) -> "XMeansModel":
        training = prepare(self, data)
        if data.is_weighted:  # -do-not-check-capabilities lets weights through, but they play no part
            unweighted = replace(data, cells=data.values, weights=np.ones(len(data)))
            training = Training(self, unweighted, self.needs())
        rows = training.filled
        space = training.space
        random = JavaRandom(self.seed)
        starts = self._starts(rows, random)
        found = Search(self._search_options(), rows, space, self._directions(rows, random)).run(starts)
        model = XMeansModel(
            scheme=self,
            attributes=data.attributes,
            cluster_count=len(found.final.centres),
            labels=found.final.labels,
            centres=found.final.centres,
            counters=found.counters,
            bic=found.bic,
            printed_distortion=found.distortion_before_splits,
            distortion=found.final.distortion,
            splits_kept=len(found.final.centres) - len(starts),
            fills=training.fills,
            space=space,
        )
        self._leave_notes(model)
        if self.centres_file:
            _write_centres(self.centres_file, model.centres, data)
        return model

    def inherits_in_weka(self, first: Model, second: Model) -> bool:
        assert isinstance(first, XMeansModel)
        return bool(first.counters.stopped or self.starts_file)

    def _search_options(self) -> SearchOptions:
        return SearchOptions(
            max_rounds=self.max_rounds,
            max_passes=self.max_passes,
            max_child_passes=self.max_child_passes,
            max_clusters=self.max_clusters,
            cutoff=self.cutoff,
            is_traced=self.trace_level > 0 or self.debug,
        )

    def _starts(self, rows: Dataset, random: JavaRandom) -> Floats:
        if self.starts_file:
            return _read_vectors("-N", self.starts_file, rows)
        size = self.min_clusters * (1000 + 100 * len(rows.attributes))
        require_memory(size, f"starting with {self.min_clusters:,} clusters", "Lower -L.")
        drawn = [abs(random.next_int()) % len(rows) for _ in range(self.min_clusters)]
        return rows.values[drawn]

    def _directions(self, rows: Dataset, random: JavaRandom) -> Iterator[Floats]:
        """One for each split that is tried."""
        while not self.directions_file:
            yield np.array([random.next_double() for _ in rows.attributes])
        directions = _read_vectors("-Y", self.directions_file, rows)
        has_length = (directions * directions).any(axis=1)
        if not has_length.all():
            row = has_length.argmin()
            raise DataError(f"{self.name} -Y: row {row + 1} of {self.directions_file} has no length, so no direction.")
        yield from directions
        raise DataError(f"{self.name} -Y: {self.directions_file} needs more rows, one for each split that is tried.")

    def _leave_notes(self, model: "XMeansModel") -> None:
        empty = model.cluster_count - np.count_nonzero(np.bincount(model.labels))
        if empty:
            note(f"{empty} of the {model.cluster_count} centres have no rows. They are kept, as in Weka.")
        if self.tree and not self.use_tree:
            note("-K has no effect without -use-kdtree, as in Weka.")
        if self.use_tree and (self.distance != EuclideanDistance() or self.tree not in ("", _DEFAULT_TREE)):
            note_difference("rows are always assigned by -D, where Weka's tree may use a distance of its own.")


@dataclass(frozen=True, eq=False, repr=False)
class XMeansModel(Model):
    scheme: XMeans
    centres: Floats
    counters: Counters  # Weka's
    bic: float
    printed_distortion: float  # Weka's, which predates the last round's splits
    distortion: float  # the sum of the rows' distances to their final centres
    splits_kept: int  # Weka also counts as performed those that were then rejected
    fills: Fills
    space: Space

    def _score(self, data: Dataset) -> Assignment:
        return Assignment(nearest_labels(self.space, self.centres, self.fills.apply(data)))

    def centre_values(self) -> Floats:
        return self.centres

    def parameters(self) -> dict[str, Any]:
        return {
            "centres": self.by_attribute(self.centres),
            "bic": self.bic,
            "distortion": self.distortion,
            "printed_distortion": self.printed_distortion,
            "iterations": self.counters.rounds,
            "runs_stopped": self.counters.stopped,
            "splits_prepared": self.counters.prepared,
            "splits_kept": self.splits_kept,
            "printed_splits_performed": self.counters.performed,
        }

    def describe(self) -> str:
        counters = self.counters
        cutoff = _entry("Cutoff factor", java_double(self.scheme.cutoff))
        lines = ["", "XMeans", "======", _entry("Requested iterations", self.scheme.max_rounds)]
        lines.append(_entry("Iterations performed", counters.rounds))
        if counters.stopped:
            lines.append("kMeans did not converge")
            lines.append(f"  but was stopped by max-loops {counters.stopped} times (max kMeans-iter)")
        share = counters.by_cutoff / counters.performed * 100 if counters.performed else 0
        lines += [
            _entry("Splits prepared", counters.prepared),
            _entry("Splits performed", counters.performed),
            cutoff,
            "Percentage of splits accepted ",
            _entry("by cutoff factor", f"{fixed(share, 2)} %"),
            "------",
            cutoff,
            "------",
            "",
            _entry("Cluster centers", f"{self.cluster_count} centers"),
            "",
        ]
        for number, centre in enumerate(self.centres.tolist()):
            lines += [f"Cluster {number}", " " * 12 + " ".join(map(java_double, centre))]
        lines += ["", f"Distortion: {fixed(self.printed_distortion, 6)}", f"BIC-Value : {fixed(self.bic, 6)}", ""]
        return "\n".join(lines)


def _entry(name: str, value: object) -> str:
    return f"{name:<32}: {value}"


def _read_vectors(flag: str, path: str, rows: Dataset) -> Floats:
    """As in Weka the columns go by position, unless the file has every attribute's name."""
    from wekaclust.data.reading import read_scheme_file

    vectors = read_scheme_file(path)
    place = f"XMeans {flag}: {path}"
    if set(rows.names) <= set(vectors.names):
        if vectors.names[: len(rows.names)] != rows.names:
            note_difference(f"the columns of {path} are matched by name, not by position.")
        vectors = vectors.select([vectors.names.index(name) for name in rows.names])
    if not len(vectors.attributes) == len(vectors.columns_of(*NUMBER_KINDS)) == len(rows.attributes):
        raise DataError(f"{place} must have a numeric column for each of the {len(rows.attributes)} attributes in use.")
    if not len(vectors):
        raise DataError(f"{place} has no rows.")
    is_incomplete = np.isnan(vectors.values).any(axis=1)
    if is_incomplete.any():
        row = is_incomplete.argmax()
        raise DataError(f"{place} has a missing value in row {row + 1}. Fill it in.")
    refuse_infinite(vectors)
    refuse_large(f"XMeans {flag}", vectors, squared=True)
    return vectors.values


def _write_centres(path: str, centres: Floats, data: Dataset) -> None:
    from wekaclust.data.arff.writer import header_text, row_lines
    from wekaclust.files import writing

    table = Dataset(data.relation + _FILLED, data.attributes, centres, np.ones(len(centres)))
    with writing(path) as file:
        file.writelines([header_text(table).encode(), *row_lines(table)])
