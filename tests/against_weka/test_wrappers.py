"""The wrappers and their filters on random data and options, compared with real Weka."""

import pytest

from tests.oracle import CASES, compare, needs_oracle
from tests.random_cases import random_filter, some
from wekaclust.scheme.words import join_words

pytestmark = needs_oracle


def wrapped(draw):
    name = draw.choice(["SimpleKMeans", "SimpleKMeans", "EM", "FarthestFirst", "HierarchicalClusterer"])
    words = ["-W", f"weka.clusterers.{name}", "--", "-N", str(draw.randint(1, 4))]
    return words, {"weights": name in ("SimpleKMeans", "EM")}


def filtered(draw):
    members = [word for _ in range(2) for word in ("-F", join_words(random_filter(draw)))]
    words, limits = wrapped(draw)
    chosen = random_filter(draw) if draw.random() < 0.7 else ["weka.filters.MultiFilter", *members]
    return ["FilteredClusterer", "-F", join_words(chosen), *words], limits


def density_based(draw):
    words, limits = wrapped(draw)
    return ["MakeDensityBasedClusterer", *some(draw, ("-M", 1e-3, 0.3)), *words], limits


@pytest.mark.parametrize("scheme", [filtered, density_based])
def test_small_files(scheme, tmp_path):
    compare(scheme, tmp_path, CASES * (2 if scheme is filtered else 1))
