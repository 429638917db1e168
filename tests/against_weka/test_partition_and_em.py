"""k-means, EM, Canopy and FarthestFirst on random data and options, compared with real Weka."""

import pytest

from tests.oracle import CASES, compare, needs_oracle
from tests.random_cases import random_distance, some

pytestmark = needs_oracle


def _canopy_options(draw):
    radii = ("-t2", 0.2, 0.6, 1.1), ("-t1", -1.5, 0.4, 1.2)
    return some(draw, ("-max-candidates", 3, 8, 50), ("-periodic-pruning", 7, 40), ("-min-density", 1, 3), *radii)


def simple_kmeans(draw):
    distance = random_distance(draw, ["EuclideanDistance"] * 2 + ["ManhattanDistance"])
    words = some(draw, ("-N", 1, 3, 4, 7, 15), ("-init", 0, 1, 2, 3), ("-A", distance), ("-I", 1, 3, 50), ("-V",))
    words += some(draw, ("-S", *range(-3, 99)), draw.choice([("-O",), ("-fast",), ("-C",), ("-M",)]))
    return ["SimpleKMeans", *words, *draw.choice([[], ["-M"] * ("-M" not in words), _canopy_options(draw)])], {}


def em(draw):
    words = draw.choice([["-N", str(draw.randint(1, 5))]] * 3 + [some(draw, ("-X", 2, 5), ("-max", 2, 4))])
    words += some(draw, ("-S", *range(99)), ("-K", 1, 3), ("-I", 1, 8), ("-M", 1e-3, 0.05), ("-ll-iter", 1e-3), ("-O",))
    return ["EM", *words], {}


def canopy(draw):
    return ["Canopy", *some(draw, ("-N", 1, 3, 9), ("-S", *range(99)), ("-M",)), *_canopy_options(draw)], {}


def farthest_first(draw):
    return ["FarthestFirst", *some(draw, ("-N", 1, 3, 6, 30), ("-S", *range(99)))], {"weights": False}


@pytest.mark.parametrize("scheme", [simple_kmeans, em, canopy, farthest_first])
def test_small_files(scheme, tmp_path):
    compare(scheme, tmp_path)


@pytest.mark.parametrize("scheme", [simple_kmeans, em])
def test_files_that_reach_the_fast_paths(scheme, tmp_path, threads):
    threads(2)
    compare(scheme, tmp_path, max(6, CASES // 20), rows=20_000 if scheme is simple_kmeans else 2_000)
