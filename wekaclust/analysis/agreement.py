"""How well clusters agree with classes, from the table of their counts. Degenerate cases follow scikit-learn."""

import math
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints

# A hypergeometric count strays this many times the root of its smaller margin with a chance under 1e-31.
_REACH = 6


class Agreement(NamedTuple):
    rand: float
    adjusted_rand: float
    adjusted_mutual_info: float
    homogeneity: float
    completeness: float
    v_measure: float
    purity: float


def agreement(counts: Ints) -> Agreement:
    """`counts` is clusters x classes, and not all 0."""
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    clusters, classes, total = counts.sum(axis=1), counts.sum(axis=0), int(counts.sum())
    is_same = np.count_nonzero(counts) == len(clusters) == len(classes)
    cluster_entropy, class_entropy = _entropy(clusters), _entropy(classes)
    information = max(0.0, cluster_entropy + class_entropy - _entropy(counts[counts > 0]))
    homogeneity = min(1.0, information / class_entropy) if class_entropy else 1.0
    completeness = min(1.0, information / cluster_entropy) if cluster_entropy else 1.0
    if is_same or 1 in counts.shape:
        adjusted_information = float(is_same)
    else:
        expected = _expected_information(clusters, classes, total)
        adjusted_information = (information - expected) / ((cluster_entropy + class_entropy) / 2 - expected)
    return Agreement(
        *((1.0, 1.0) if is_same else _rand_indices(counts, clusters, classes, total)),
        adjusted_information,
        homogeneity,
        completeness,
        2 * homogeneity * completeness / (homogeneity + completeness) if homogeneity + completeness else 0.0,
        int(counts.max(axis=1).sum()) / total,
    )


def _rand_indices(counts: Ints, clusters: Ints, classes: Ints, total: int) -> tuple[float, float]:
    in_both, in_cluster, in_class = (int((sizes * (sizes - 1) // 2).sum()) for sizes in (counts, clusters, classes))
    pairs = math.comb(total, 2)
    rand = (pairs + 2 * in_both - in_cluster - in_class) / pairs
    by_chance = in_cluster * in_class
    return rand, 2 * (in_both * pairs - by_chance) / ((in_cluster + in_class) * pairs - 2 * by_chance)


def _entropy(sizes: Ints) -> float:
    shares = sizes / sizes.sum()
    return float(-(shares * np.log(shares)).sum())


def _expected_information(clusters: Ints, classes: Ints, total: int) -> float:
    """Of partitions with these sizes that are drawn at random (Vinh, Epps and Bailey, 2010)."""
    expected = 0.0
    class_sizes = list(zip(*(each.tolist() for each in np.unique(classes, return_counts=True)), strict=True))
    for a, a_repeats in zip(*(each.tolist() for each in np.unique(clusters, return_counts=True)), strict=True):
        for b, b_repeats in class_sizes:
            mean, reach = a * b // total, int(_REACH * math.sqrt(min(a, b))) + 2
            shared = np.arange(max(0, a + b - total, mean - reach), min(a, b, mean + reach) + 1.0)
            terms = shared / total * np.log(np.maximum(shared, 1) * total / (a * b))
            expected += a_repeats * b_repeats * float(terms @ _chances(shared, a, b, total))
    return expected


def _chances(shared: Floats, a: int, b: int, total: int) -> Floats:
    """Hypergeometric, from the ratios of neighbours, which stay accurate where factorials would not."""
    n = shared[:-1]
    logs = np.concatenate([[0], np.log((a - n) * (b - n) / ((n + 1) * (total - a - b + n + 1))).cumsum()])
    chances = np.exp(logs - logs.max())
    return chances / chances.sum()
