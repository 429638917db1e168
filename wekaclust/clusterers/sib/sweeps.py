"""sIB's sweeps with exactly Weka's result, in time linear in the values stored.

Before it moves a row, Weka sums that row's cluster afresh from the other members, so its sweep is quadratic. Here the
screen's sums follow the rows, and a history says what Weka's figures would be made of. They are worked out only for
a close call, and at the end.
"""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.clusterers.sib.costs import (
    Clusters,
    Distributions,
    Screen,
    cheapest,
    exact_cost,
    refresh_terms,
    screen_row,
    work_per_call,
    x_log_x,
)
from wekaclust.compat.random import JavaRandom
from wekaclust.jit import inline, kernel, lanes

_NONE = -1


class SweepState(NamedTuple):
    labels: Ints
    sizes: Ints
    screen: Screen
    residues: Floats  # what rounding took from the screen's sums, so that they never drift
    # The history. Weka's cluster is the sum of its members at its last recount but for one, plus later arrivals.
    recounts: Ints  # per cluster
    left_out: Ints  # per cluster: the row, if it stayed
    first_arrival: Ints  # per cluster; the others follow in the order of the sweep
    arrived_after: Ints  # per row: how many recounts its cluster had had by then
    exact: Clusters
    is_stale: Bools  # per cluster: whether `exact` lags behind the history
    cursor: Ints  # the next row of this sweep, and the changes so far


class Sweeps:
    """Keeps its buffers from one restart to the next."""

    def __init__(self, rows: Distributions, width: int, clusters: int) -> None:
        count = len(rows.masses)
        screen = Screen.empty(width, clusters, float(rows.masses.sum()), count)
        self._rows = rows
        self.state = SweepState(
            labels=np.zeros(count, dtype=np.int64),
            sizes=np.zeros(clusters, dtype=np.int64),
            screen=screen,
            residues=np.zeros_like(screen.sums),
            recounts=np.zeros(clusters, dtype=np.int64),
            left_out=np.zeros(clusters, dtype=np.int64),
            first_arrival=np.zeros(clusters, dtype=np.int64),
            arrived_after=np.zeros(count, dtype=np.int64),
            exact=Clusters(np.zeros(clusters), np.zeros((clusters, width))),
            is_stale=np.ones(clusters, dtype=bool),
            cursor=np.zeros(2, dtype=np.int64),
        )
        self._sweep = _sweep.bind(3 * rows.steps(), rows, self.state, work_per_call())

    def start(self, clusters_of_draws: Ints, random: JavaRandom) -> None:
        """Draw the rows one by one, and give them these clusters in turn."""
        state = self.state
        count = len(clusters_of_draws)
        positions = np.array([random.next_below(left) for left in range(count, 0, -1)])
        nodes = np.arange(count + 1)
        tree = nodes & -nodes  # the Fenwick tree of a count of 1 for every row
        _deal.run(count * count.bit_length(), positions, clusters_of_draws, tree, state.labels)
        state.sizes[:] = np.bincount(state.labels)
        state.screen.sums[:] = 0
        state.residues[:] = 0
        state.recounts[:] = 0
        state.left_out[:] = _NONE
        state.first_arrival[:] = _NONE
        state.arrived_after[:] = _NONE
        state.is_stale[:] = True
        _fill_screen.run(self._rows.steps() + 8 * len(state.residues), self._rows, state)

    def sweep(self) -> int:
        """Move each row to its cheapest cluster, and return how many changed."""
        self.state.cursor[:] = 0
        while self.state.cursor[0] < len(self.state.labels):
            self._sweep()
        return int(self.state.cursor[1])

    def score(self) -> float:
        """The information that the clusters keep about the attributes. This brings `state.exact` up to date."""
        score = np.zeros(1)
        state = self.state
        steps = len(self._rows.values) + len(state.labels) * len(state.sizes) + 8 * state.exact.profiles.size
        _score.run(steps, self._rows, state, score)
        return float(score[0])


@kernel
def _deal(positions: Ints, clusters_of_draws: Ints, tree: Ints, labels: Ints) -> None:
    """Each position counts among the rows not yet drawn, of which `tree` keeps running totals (Fenwick, 1994)."""
    top = 1
    while 2 * top < len(tree):
        top *= 2
    for draw in range(len(positions)):
        row = 0
        ahead = positions[draw]
        step = top
        while step:
            if row + step < len(tree):
                if tree[row + step] <= ahead:
                    row += step
                    ahead -= tree[row]
                else:
                    tree[row + step] -= 1
            step //= 2
        labels[row] = clusters_of_draws[draw]


@kernel
def _fill_screen(rows: Distributions, state: SweepState) -> None:
    for row in range(len(state.labels)):
        for place in range(rows.starts[row], rows.starts[row + 1]):
            _add(state, rows.columns[place], state.labels[row], rows.joint[place])
        _add(state, len(state.residues) - 1, state.labels[row], rows.masses[row])
    refresh_terms(state.screen)


@kernel
def _sweep(rows: Distributions, state: SweepState, most_work: int) -> None:
    """Go on from the cursor until the sweep ends or the work is used up."""
    costs = state.screen.costs
    work = 0
    while state.cursor[0] < len(state.labels) and work < most_work:
        row = state.cursor[0]
        state.cursor[0] += 1
        own = state.labels[row]
        if state.sizes[own] == 1:
            continue
        _leave_out(rows, state, row, own)
        if screen_row(rows, row, state.screen) > 1:
            for cluster in range(len(costs)):
                if costs[cluster] < np.inf:
                    _catch_up(rows, state, cluster)
                    costs[cluster] = exact_cost(rows, row, state.exact.priors[cluster], state.exact.profiles[cluster])
                    work += len(state.residues) + len(rows.values) // len(costs) + len(state.labels)
        best = cheapest(costs)
        if best != own:
            _move(rows, state, row, best)
        work += (len(costs) + 2) * (rows.starts[row + 1] - rows.starts[row] + 2)


@inline
def _leave_out(rows: Distributions, state: SweepState, row: int, cluster: int) -> None:
    if state.left_out[cluster] != _NONE:
        _follow(rows, state, state.left_out[cluster], cluster, 1.0)
    _follow(rows, state, row, cluster, -1.0)
    state.left_out[cluster] = row
    state.first_arrival[cluster] = _NONE
    state.is_stale[cluster] = True
    state.recounts[cluster] += 1


@inline
def _move(rows: Distributions, state: SweepState, row: int, cluster: int) -> None:
    state.left_out[state.labels[row]] = _NONE
    state.sizes[state.labels[row]] -= 1
    state.sizes[cluster] += 1
    state.labels[row] = cluster
    state.arrived_after[row] = state.recounts[cluster]
    state.is_stale[cluster] = True
    if state.first_arrival[cluster] == _NONE:
        state.first_arrival[cluster] = row
    state.cursor[1] += 1
    _follow(rows, state, row, cluster, 1.0)


@inline
def _follow(rows: Distributions, state: SweepState, row: int, cluster: int, sign: float) -> None:
    """Add the row to the screen's sums of the cluster, or take it out: first its values, then its mass."""
    stop = rows.starts[row + 1]
    for place in range(rows.starts[row], stop + 1):
        line = rows.columns[place] if place < stop else len(state.residues) - 1
        amount = rows.joint[place] if place < stop else rows.masses[row]
        _add(state, line, cluster, sign * amount)
        state.screen.terms[line, cluster] = x_log_x(state.screen.sums[line, cluster])


@inline
def _add(state: SweepState, line: int, cluster: int, amount: float) -> None:
    """Add in twice the precision (Knuth's two-sum)."""
    before = state.screen.sums[line, cluster]
    rounded = before + amount
    taken = rounded - before
    residue = state.residues[line, cluster] + ((before - (rounded - taken)) + (amount - taken))
    state.screen.sums[line, cluster] = rounded + residue
    state.residues[line, cluster] = residue - ((rounded + residue) - rounded)


@inline
def _catch_up(rows: Distributions, state: SweepState, cluster: int) -> None:
    """Work out the cluster's prior and profile as Weka came by them."""
    if not state.is_stale[cluster]:
        return
    labels = state.labels
    profile = state.exact.profiles[cluster]
    prior = 0.0
    for j in lanes(len(profile)):
        profile[j] = 0.0
    for row in range(len(labels)):
        if labels[row] == cluster and row != state.left_out[cluster] and not _is_arrival(state, row):
            prior += rows.masses[row]
            for place in range(rows.starts[row], rows.starts[row + 1]):
                profile[rows.columns[place]] += rows.joint[place]
    for j in lanes(len(profile)):
        profile[j] /= prior
    rows_to_scan = 0 if state.first_arrival[cluster] == _NONE else len(labels)
    for step in range(rows_to_scan):
        row = (state.first_arrival[cluster] + step) % len(labels)
        if labels[row] == cluster and _is_arrival(state, row):
            mass = rows.masses[row]
            for j in lanes(len(profile)):
                profile[j] *= prior / (mass + prior)
            for place in range(rows.starts[row], rows.starts[row + 1]):
                profile[rows.columns[place]] += mass / (mass + prior) * rows.values[place]
            prior += mass
    state.exact.priors[cluster] = prior
    state.is_stale[cluster] = False


@inline
def _is_arrival(state: SweepState, row: int) -> bool:
    return state.arrived_after[row] == state.recounts[state.labels[row]]


@kernel
def _score(rows: Distributions, state: SweepState, score: Floats) -> None:
    priors, profiles = state.exact
    of_attributes = 0.0
    of_clusters = 0.0
    of_both = 0.0
    for cluster in range(len(priors)):
        _catch_up(rows, state, cluster)
        of_clusters -= x_log_x(priors[cluster])
    for column in range(profiles.shape[1]):
        total = 0.0
        for cluster in range(len(priors)):
            joint = profiles[cluster, column] * priors[cluster]
            total += joint
            of_both -= x_log_x(joint)
        of_attributes -= x_log_x(total)
    score[0] = of_attributes + of_clusters - of_both
