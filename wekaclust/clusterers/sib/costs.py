"""What it costs to put a row into an sIB cluster: a quick screen, and Weka's arithmetic for the close calls.

Weka's cost, a Jensen-Shannon divergence, visits every attribute. With f(x) = x ln x it equals

    sum over the row's own attributes of [f(J) + f(S) - f(J + S)]  -  [f(w) + f(P) - f(w + P)]

where J and w are the row's joint probabilities and their total, and S and P the cluster's. The screen computes this,
less the terms that are the same for all clusters, and keeps the clusters that rounding could make the cheapest.
"""

from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.jit import inline, kernel, lanes, log, where
from wekaclust.work import call_size

_OPERATIONS_PER_LOGARITHM = 36
_ROUNDING = 32 * 2.0**-52


class Distributions(NamedTuple):
    """Sparse rows of a positive total. Row i's distribution is its `values` over `totals[i]`."""

    starts: Ints
    columns: Ints
    values: Floats
    totals: Floats
    joint: Floats  # per value
    masses: Floats  # per row

    def steps(self) -> int:
        """What screening them all costs in plain Python."""
        return 15 * (len(self.values) + 3 * len(self.masses))


class Clusters(NamedTuple):
    """The clusters' probabilities, with the same bits as Weka's."""

    priors: Floats
    profiles: Floats  # clusters x attributes


class Screen(NamedTuple):
    """The clusters' sums of joint probabilities: a line for each attribute, and a last one for their masses."""

    sums: Floats
    terms: Floats  # f of the sums
    costs: Floats  # per cluster, of the row in hand
    total_mass: float
    longest_sum: int  # the most terms in any of Weka's sums

    @classmethod
    def empty(cls, width: int, clusters: int, total_mass: float, row_count: int) -> "Screen":
        sums = np.zeros((width + 1, clusters))
        terms = np.zeros((width + 1, clusters))
        return cls(sums, terms, np.zeros(clusters), total_mass, row_count + width)


def work_per_call() -> int:
    """About how many logarithms a kernel takes before it returns, so that Ctrl-C is seen."""
    return call_size(_OPERATIONS_PER_LOGARITHM)


@inline
def x_log_x(value: Any) -> Any:
    return value * log(where(value > 0, value, 1.0))


@inline
def refresh_terms(screen: Screen) -> None:
    for line in range(len(screen.sums)):
        for c in lanes(len(screen.costs)):
            screen.terms[line, c] = x_log_x(screen.sums[line, c])


@inline
def screen_row(rows: Distributions, row: int, screen: Screen) -> int:
    """Count the clusters that may be the cheapest. The others get an infinite cost."""
    costs = screen.costs
    mass = rows.masses[row]
    last = len(screen.sums) - 1
    for c in lanes(len(costs)):
        costs[c] = x_log_x(screen.sums[last, c] + mass) - screen.terms[last, c]
    for place in range(rows.starts[row], rows.starts[row + 1]):
        column = rows.columns[place]
        joint = rows.joint[place]
        for c in lanes(len(costs)):
            costs[c] += screen.terms[column, c] - x_log_x(screen.sums[column, c] + joint)
    length = rows.starts[row + 1] - rows.starts[row]
    limit = costs[cheapest(costs)] + _margin(screen, mass, length)
    contenders = 0
    for cluster in range(len(costs)):
        if costs[cluster] > limit:
            costs[cluster] = np.inf
        else:
            contenders += 1
    return contenders


@inline
def _margin(screen: Screen, mass: float, length: int) -> float:
    """Bounds the rounding in a difference of two costs, the screen's and Weka's together.

    The terms are each a mass times a logarithm. Weka's long sums also leave a profile off by a relative error, which
    moves the cost by no more than twice that share of the row's mass.
    """
    logarithms = 2 + log(float(len(screen.sums))) + abs(log(mass)) + abs(log(screen.total_mass))
    return _ROUNDING * (logarithms * (screen.total_mass + (length + 1) * mass) + screen.longest_sum * mass)


@inline
def cheapest(costs: Floats) -> int:
    best = 0
    for cluster in range(1, len(costs)):
        if costs[cluster] < costs[best]:
            best = cluster
    return best


@inline
def exact_cost(rows: Distributions, row: int, prior: float, profile: Floats) -> float:
    """The weighted Jensen-Shannon divergence of the row and a cluster, with Weka's rounding."""
    mass = rows.masses[row]
    total = rows.totals[row]
    place = rows.starts[row]
    stop = rows.starts[row + 1]
    row_share = mass / (mass + prior)
    cluster_share = prior / (mass + prior)
    from_row = 0.0
    from_cluster = 0.0
    for column in range(len(profile)):
        value = 0.0
        probability = profile[column]
        if place < stop and rows.columns[place] == column:
            value = rows.values[place]
            place += 1
        own = value / total
        if own > 0:
            from_row += own * log(own / (own * row_share + cluster_share * probability))
        if probability > 0:
            from_cluster += probability * log(probability / (value * row_share / total + cluster_share * probability))
    return (mass + prior) * (row_share * from_row + cluster_share * from_cluster)


def cheapest_clusters(rows: Distributions, clusters: Clusters) -> Ints:
    """Each row's cluster, which it does not change."""
    count, width = clusters.profiles.shape
    screen = Screen.empty(width, count, float(clusters.priors.sum()), len(rows.masses))
    screen.sums[:-1] = clusters.profiles.T * clusters.priors
    screen.sums[-1] = clusters.priors
    labels = np.zeros(len(rows.masses), dtype=np.int64)
    done = 0
    while done < len(labels):
        done = _assign.run(rows.steps() + 8 * width, rows, clusters, screen, labels, done, work_per_call())
    return labels


@kernel
def _assign(rows: Distributions, clusters: Clusters, screen: Screen, labels: Ints, first: int, most_work: int) -> int:
    """Label rows from `first` on until the work is used up, and return the row to go on from."""
    if first == 0:
        refresh_terms(screen)
    work = 0
    for row in range(first, len(labels)):
        if screen_row(rows, row, screen) > 1:
            for cluster in range(len(screen.costs)):
                if screen.costs[cluster] < np.inf:
                    screen.costs[cluster] = exact_cost(rows, row, clusters.priors[cluster], clusters.profiles[cluster])
                    work += len(screen.sums)
        labels[row] = cheapest(screen.costs)
        work += len(screen.costs) * (rows.starts[row + 1] - rows.starts[row] + 2)
        if work > most_work:
            return row + 1
    return len(labels)
