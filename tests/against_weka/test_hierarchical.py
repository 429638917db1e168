"""HierarchicalClusterer on random data and options, compared with real Weka."""

from tests.oracle import CASES, compare, needs_oracle
from tests.random_cases import random_distance, some
from wekaclust.clusterers.hierarchical import LINKS

pytestmark = needs_oracle
DISTANCES = ["EuclideanDistance"] * 2 + ["ManhattanDistance", "ChebyshevDistance", "MinkowskiDistance -P 3"]


def _words(draw, links):
    words = some(draw, ("-N", 1, 3, 4, 7, 30), ("-B",), ("-A", random_distance(draw, DISTANCES)))
    words += ["-P"] * (draw.random() < 0.8) + ["-output-debug-info"] * (draw.random() < 0.2)
    return ["HierarchicalClusterer", "-L", draw.choice(links), *words]


def any_link(draw):
    return _words(draw, LINKS), {"gaps": draw.random() < 0.5}


def links_that_weka_can_afford(draw):
    return _words(draw, ["SINGLE", "COMPLETE", "AVERAGE", "CENTROID", "NEIGHBOR_JOINING"]), {"gaps": False}


def test_small_files(tmp_path):
    compare(any_link, tmp_path, CASES // 2, rows=14)
    compare(any_link, tmp_path, rows=45)


def test_files_of_several_blocks(tmp_path, threads):
    threads(2)
    compare(links_that_weka_can_afford, tmp_path, max(6, CASES // 40), rows=230)
