"""XMeans, CascadeSimpleKMeans and sIB. Weka 3.9 has them only as packages, and Weka 3.6 has no Cascade."""

from benchmarks.datasets import IRIS, blob_data, document_data
from benchmarks.harness import Target
from benchmarks.whole_runs import OLD_WEKA, WholeRun

CASES = [
    WholeRun("XMeans -c last", IRIS, peer=OLD_WEKA),
    WholeRun("sIB -c last", IRIS, peer=OLD_WEKA),
    WholeRun("CascadeSimpleKMeans -c last", IRIS, peer=None),
    WholeRun("XMeans -L 20 -H 40 -I 3", blob_data(100_000), Target(25), OLD_WEKA),
    WholeRun("XMeans -L 20 -H 40 -M 120 -J 60 -D weka.core.ManhattanDistance", blob_data(100_000), peer=OLD_WEKA),
    WholeRun("CascadeSimpleKMeans", blob_data(100_000), peer=None),
    WholeRun("sIB -N 5 -R 1 -I 2", document_data(2_000, 2_000), Target(25), OLD_WEKA),
    WholeRun("sIB -N 10 -R 1 -M 10", document_data(20_000, 50_000), peer=None),
]
