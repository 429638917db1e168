"""Every clusterer and filter as a whole process: at three sizes, and on other shapes of data."""

from typing import NamedTuple

from benchmarks.datasets import IRIS, blob_data, document_data, mixed_data, shaped_data
from benchmarks.harness import Target
from benchmarks.whole_runs import OLD_WEKA, WEKA, WholeRun

MILLION = 1_000_000


class Subject(NamedTuple):
    scheme: str
    most_rows: int  # that its complexity allows in seconds
    peer: str | None = WEKA
    takes: str = "any"  # or "numbers", "counts" or "a plane"

    def data(self, rows):
        if self.takes == "counts":
            return document_data(min(rows, self.most_rows), 2_000)
        if self.takes == "a plane":
            return blob_data(min(rows, self.most_rows), 2, spread=0.1)
        return blob_data(min(rows, self.most_rows))


SUBJECTS = [
    Subject("SimpleKMeans -N 10", MILLION),
    Subject("SimpleKMeans -N 10 -A ManhattanDistance", 100_000),
    Subject("EM -N 10", 200_000),
    Subject("EM", 2_000),
    Subject("Canopy -force-batch-training", MILLION),
    Subject("FarthestFirst -N 10", MILLION),
    Subject("HierarchicalClusterer -N 10 -L SINGLE", 20_000),
    Subject("HierarchicalClusterer -N 10 -L AVERAGE", 10_000),
    Subject("HierarchicalClusterer -N 10 -L WARD", 2_000),
    Subject("Cobweb", 100_000),
    Subject("DBSCAN -E 0.2", 50_000, OLD_WEKA),
    Subject("OPTICS -E 0.2 -no-gui", 50_000, OLD_WEKA),
    Subject("XMeans -H 20 -I 9", MILLION, OLD_WEKA, "numbers"),
    Subject("CascadeSimpleKMeans", 100_000, None),
    Subject("sIB -N 10", 10_000, OLD_WEKA, "counts"),
    Subject("CLOPE -R 2", 10_000, OLD_WEKA, "counts"),
    Subject("MakeDensityBasedClusterer", MILLION),
    Subject("FilteredClusterer -F weka.filters.unsupervised.attribute.Standardize", MILLION),
    Subject("ClassicKMeans -N 10", 100_000, None),
    Subject("BisectingKMeans -N 10", MILLION, None),
    Subject("KMedoids -N 10", 10_000, None),
    Subject("CLARANS -N 10", 50_000, None),
    Subject("AGNES -N 10", 10_000, None),
    Subject("DIANA -N 10", 10_000, None),
    Subject("GaussianMixture -N 10", 100_000, None, "numbers"),
    Subject("LDA", 10_000, None, "counts"),
    Subject("SOM", 100_000, None),
    Subject("BIRCH -N 10", MILLION, None, "a plane"),
    Subject("CURE -N 10", 100_000, None),
    Subject("CHAMELEON -N 10", 100_000, None, "a plane"),
    Subject("DENCLUE", 100_000, None, "a plane"),
    Subject("STING", MILLION, None, "a plane"),
    Subject("WaveCluster", MILLION, None, "a plane"),
    Subject("CLIQUE", 100_000, None),
]
_ON_IRIS = {"SimpleKMeans": Target(1.5), "EM": Target(1.5)}

FILTERS = [
    *("AllFilter", "MultiFilter", "Remove -R 1", "RemoveType -T nominal", "RemoveUseless", "RemoveDuplicates"),
    *("Normalize", "Standardize", "Center", "ReplaceMissingValues", "NominalToBinary", "NumericToNominal -R 1"),
    *("StringToNominal", "StringToWordVector", "Discretize", "PrincipalComponents", "AddCluster"),
    "ClusterMembership -W weka.clusterers.EM -- -N 2 -K 1",
]


def _by_size(subject):
    # Weka's OPTICS crashes with a class.
    small = subject.scheme.replace("-N 10", "-N 3") + " -c last" * (not subject.scheme.startswith("OPTICS"))
    yield WholeRun(small, IRIS, _ON_IRIS.get(small.split()[0]), subject.peer)
    for rows in sorted({min(10_000, subject.most_rows), subject.most_rows}):
        yield WholeRun(subject.scheme, subject.data(rows), peer=subject.peer)


def _by_shape(scheme, rows):
    shapes = [shaped_data(shape, rows) for shape in ("nominal", "lattice", "uniform")]
    shapes += [mixed_data(rows), blob_data(rows // 10, 500), document_data(rows // 10, 2_000)]
    return (WholeRun(scheme, data) for data in shapes)


CASES = [
    WholeRun("SimpleKMeans -N 20", blob_data(100_000, 20, 20), Target(25)),
    WholeRun("SimpleKMeans -N 20", blob_data(MILLION, 20, 20), Target(100, gigabytes=0.67)),
    WholeRun("EM -N 10", blob_data(50_000, 14), Target(15)),
    WholeRun("EM -N 20 -K 1 -I 10", blob_data(MILLION, 20, 20), Target(gigabytes=0.67), None),
    WholeRun("HierarchicalClusterer -N 10 -P -L SINGLE", blob_data(2_000), Target(25)),
    WholeRun("HierarchicalClusterer -N 10 -P -L AVERAGE", blob_data(2_000), Target(25)),
    WholeRun("HierarchicalClusterer -N 10 -P -L SINGLE", blob_data(100_000), Target(gigabytes=2), None),
    WholeRun("DBSCAN -E 0.25", blob_data(20_000), Target(25), OLD_WEKA),
    WholeRun("DBSCAN -E 0.01", blob_data(MILLION, 3), Target(gigabytes=2), None),
    WholeRun("Cobweb", blob_data(5_000), Target(2)),
    *(case for subject in SUBJECTS for case in _by_size(subject)),
    *(WholeRun(name, blob_data(100_000, 2, spread=0.1), peer=None) for name in ("BIRCH -N 10", "STING", "WaveCluster")),
    *(WholeRun(name, blob_data(100_000), peer=None) for name in ("BIRCH -N 10", "CHAMELEON -N 10", "DENCLUE")),
    WholeRun("SimpleKMeans -N 200", blob_data(100_000, 20, 20)),
    *_by_shape("SimpleKMeans -N 10", 100_000),
    *_by_shape("EM -N 5", 50_000),
    *_by_shape("HierarchicalClusterer -N 10 -L AVERAGE", 2_000),
    *(WholeRun(scheme, data) for scheme in FILTERS for data in (IRIS, mixed_data(10_000), mixed_data(MILLION))),
]
