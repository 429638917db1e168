"""How well clusters agree with classes, from the table of their counts. Degenerate cases follow scikit-learn."""

import math
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints

# A cell's count is hypergeometric. The chance that it lies further from its mean than this many times the root of its
# smaller margin is under 1e-31, so sums over the possible counts stop there.
_TAIL_CUTOFF = 6


class Agreement(NamedTuple):
    rand: float
    adjusted_rand: float
    adjusted_mutual_info: float
    homogeneity: float
    completeness: float
    v_measure: float
    purity: float


def agreement(counts: Ints) -> Agreement:
    """`counts` is the contingency table, clusters x classes. It must count at least one row."""
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    cluster_sizes = counts.sum(axis=1)
    class_sizes = counts.sum(axis=0)
    total = int(counts.sum())
    is_same_partition = np.count_nonzero(counts) == len(cluster_sizes) == len(class_sizes)

    if is_same_partition:
        rand = adjusted_rand = 1.0
    else:
        rand, adjusted_rand = _rand_indices(counts, cluster_sizes, class_sizes, total)

    cluster_entropy = _entropy(cluster_sizes)
    class_entropy = _entropy(class_sizes)
    mutual_info = max(0.0, cluster_entropy + class_entropy - _entropy(counts[counts > 0]))
    if is_same_partition:
        adjusted_mutual_info = 1.0
    elif len(cluster_sizes) == 1 or len(class_sizes) == 1:
        adjusted_mutual_info = 0.0
    else:
        expected = _expected_mutual_info(cluster_sizes, class_sizes, total)
        mean_entropy = (cluster_entropy + class_entropy) / 2
        adjusted_mutual_info = (mutual_info - expected) / (mean_entropy - expected)

    homogeneity = min(1.0, mutual_info / class_entropy) if class_entropy else 1.0
    completeness = min(1.0, mutual_info / cluster_entropy) if cluster_entropy else 1.0
    v_measure = _harmonic_mean(homogeneity, completeness)
    purity = int(counts.max(axis=1).sum()) / total
    return Agreement(rand, adjusted_rand, adjusted_mutual_info, homogeneity, completeness, v_measure, purity)


def _harmonic_mean(a: float, b: float) -> float:
    return 2 * a * b / (a + b) if a + b else 0.0


def _rand_indices(counts: Ints, cluster_sizes: Ints, class_sizes: Ints, total: int) -> tuple[float, float]:
    """The Rand index and the adjusted one. Pairs are counted in Python's integers, as their products overflow int64."""
    in_both = _pairs_within(counts)
    in_cluster = _pairs_within(cluster_sizes)
    in_class = _pairs_within(class_sizes)
    pairs = math.comb(total, 2)
    rand = (pairs + 2 * in_both - in_cluster - in_class) / pairs
    by_chance = in_cluster * in_class
    adjusted_rand = 2 * (in_both * pairs - by_chance) / ((in_cluster + in_class) * pairs - 2 * by_chance)
    return rand, adjusted_rand


def _pairs_within(sizes: Ints) -> int:
    """How many pairs of rows share a group, for groups of these sizes."""
    return int((sizes * (sizes - 1) // 2).sum())


def _entropy(sizes: Ints) -> float:
    shares = sizes / sizes.sum()
    return float(-(shares * np.log(shares)).sum())


def _expected_mutual_info(cluster_sizes: Ints, class_sizes: Ints, total: int) -> float:
    """The mean mutual information of random partitions with these sizes (Vinh, Epps and Bailey, 2010).

    A cell's term depends only on its margins, `a` and `b`, so each pair of distinct sizes is computed once.
    """
    expected = 0.0
    distinct_class_sizes = _with_repeats(class_sizes)
    for a, a_repeats in _with_repeats(cluster_sizes):
        for b, b_repeats in distinct_class_sizes:
            mean = a * b // total
            reach = int(_TAIL_CUTOFF * math.sqrt(min(a, b))) + 2
            least = max(0, a + b - total, mean - reach)
            most = min(a, b, mean + reach)
            overlaps = np.arange(least, most + 1.0)
            terms = overlaps / total * np.log(np.maximum(overlaps, 1) * total / (a * b))
            expected += a_repeats * b_repeats * float(terms @ _hypergeometric(overlaps, a, b, total))
    return expected


def _with_repeats(sizes: Ints) -> list[tuple[int, int]]:
    """Each distinct size, and how often it occurs."""
    distinct, repeats = np.unique(sizes, return_counts=True)
    return list(zip(distinct.tolist(), repeats.tolist(), strict=True))


def _hypergeometric(overlaps: Floats, a: int, b: int, total: int) -> Floats:
    """The probability that random sets of `a` and `b` rows share each of these consecutive numbers of rows.

    It is built from the ratios of successive probabilities, which stay accurate where factorials would not.
    """
    n = overlaps[:-1]
    ratios = (a - n) * (b - n) / ((n + 1) * (total - a - b + n + 1))
    logs = np.concatenate([[0], np.log(ratios).cumsum()])
    probabilities = np.exp(logs - logs.max())
    return probabilities / probabilities.sum()
