"""sIB's sweeps with exactly Weka's result, in time linear in the values stored.

Before it moves a row, Weka sums that row's cluster afresh from the other members, so its sweep is quadratic. Here the
screen's sums follow the rows, and a history says what Weka's figures would be made of. They are worked out only for
a close call, and at the end.
"""

from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.clusterers.sib.costs import (
    WORK_PER_CALL,
    Clusters,
    Rows,
    Screen,
    cheapest,
    exact_cost,
    refresh_terms,
    screen_row,
    x_log_x,
)
from wekaclust.compat.random import JavaRandom
from wekaclust.jit import inline, kernel, lanes

_NONE = -1


class State(NamedTuple):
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

    def __init__(self, rows: Rows, width: int, clusters: int) -> None:
        count, screen = len(rows.masses), Screen.empty(width, clusters, float(rows.masses.sum()), len(rows.masses))
        labels, arrived_after = np.zeros((2, count), dtype=np.int64)
        sizes, recounts, left_out, first_arrival = np.zeros((4, clusters), dtype=np.int64)
        self._rows = rows
        self.state = State(
            labels=labels,
            sizes=sizes,
            screen=screen,
            residues=np.zeros_like(screen.sums),
            recounts=recounts,
            left_out=left_out,
            first_arrival=first_arrival,
            arrived_after=arrived_after,
            exact=Clusters(np.zeros(clusters), np.zeros((clusters, width))),
            is_stale=np.ones(clusters, dtype=bool),
            cursor=np.zeros(2, dtype=np.int64),
        )
        self._sweep = _sweep.bind(3 * rows.steps(), rows, self.state)

    def start(self, clusters_of_draws: Ints, random: JavaRandom) -> None:
        """Draw the rows one by one, and give them these clusters in turn."""
        state, count = self.state, len(clusters_of_draws)
        positions = np.array([random.next_below(left) for left in range(count, 0, -1)])
        nodes = np.arange(count + 1)
        _deal.run(count * count.bit_length(), positions, clusters_of_draws, nodes & -nodes, state.labels)
        state.sizes[:] = np.bincount(state.labels)
        state.screen.sums[:] = state.residues[:] = state.recounts[:] = 0
        state.left_out[:] = state.first_arrival[:] = state.arrived_after[:] = _NONE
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
        score, state = np.zeros(1), self.state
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
        row, ahead, step = 0, positions[draw], top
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
def _fill_screen(rows: Rows, state: State) -> None:
    for row in range(len(state.labels)):
        for place in range(rows.starts[row], rows.starts[row + 1]):
            _add(state, rows.columns[place], state.labels[row], rows.joint[place])
        _add(state, len(state.residues) - 1, state.labels[row], rows.masses[row])
    refresh_terms(state.screen)


@kernel
def _sweep(rows: Rows, state: State) -> None:
    costs, work = state.screen.costs, 0
    while state.cursor[0] < len(state.labels) and work < WORK_PER_CALL:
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
def _leave_out(rows: Rows, state: State, row: int, cluster: int) -> None:
    if state.left_out[cluster] != _NONE:
        _follow(rows, state, state.left_out[cluster], cluster, 1.0)
    _follow(rows, state, row, cluster, -1.0)
    state.left_out[cluster], state.first_arrival[cluster], state.is_stale[cluster] = row, _NONE, True
    state.recounts[cluster] += 1


@inline
def _move(rows: Rows, state: State, row: int, cluster: int) -> None:
    state.left_out[state.labels[row]] = _NONE
    state.sizes[state.labels[row]] -= 1
    state.sizes[cluster] += 1
    state.labels[row], state.arrived_after[row], state.is_stale[cluster] = cluster, state.recounts[cluster], True
    if state.first_arrival[cluster] == _NONE:
        state.first_arrival[cluster] = row
    state.cursor[1] += 1
    _follow(rows, state, row, cluster, 1.0)


@inline
def _follow(rows: Rows, state: State, row: int, cluster: int, sign: float) -> None:
    stop = rows.starts[row + 1]
    for place in range(rows.starts[row], stop + 1):
        line = rows.columns[place] if place < stop else len(state.residues) - 1
        _add(state, line, cluster, sign * (rows.joint[place] if place < stop else rows.masses[row]))
        state.screen.terms[line, cluster] = x_log_x(state.screen.sums[line, cluster])


@inline
def _add(state: State, line: int, cluster: int, amount: float) -> None:
    """Add in twice the precision (Knuth's two-sum)."""
    before = state.screen.sums[line, cluster]
    rounded = before + amount
    taken = rounded - before
    residue = state.residues[line, cluster] + ((before - (rounded - taken)) + (amount - taken))
    state.screen.sums[line, cluster] = rounded + residue
    state.residues[line, cluster] = residue - ((rounded + residue) - rounded)


@inline
def _catch_up(rows: Rows, state: State, cluster: int) -> None:
    """Work out the cluster's prior and profile as Weka came by them."""
    if not state.is_stale[cluster]:
        return
    labels, profile, prior = state.labels, state.exact.profiles[cluster], 0.0
    for j in lanes(len(profile)):
        profile[j] = 0.0
    for row in range(len(labels)):
        if labels[row] == cluster and row != state.left_out[cluster] and not _is_arrival(state, row):
            prior += rows.masses[row]
            for place in range(rows.starts[row], rows.starts[row + 1]):
                profile[rows.columns[place]] += rows.joint[place]
    for j in lanes(len(profile)):
        profile[j] /= prior
    for step in range(0 if state.first_arrival[cluster] == _NONE else len(labels)):
        row = (state.first_arrival[cluster] + step) % len(labels)
        if labels[row] == cluster and _is_arrival(state, row):
            mass = rows.masses[row]
            for j in lanes(len(profile)):
                profile[j] *= prior / (mass + prior)
            for place in range(rows.starts[row], rows.starts[row + 1]):
                profile[rows.columns[place]] += mass / (mass + prior) * rows.values[place]
            prior += mass
    state.exact.priors[cluster], state.is_stale[cluster] = prior, False


@inline
def _is_arrival(state: State, row: int) -> bool:
    return state.arrived_after[row] == state.recounts[state.labels[row]]


@kernel
def _score(rows: Rows, state: State, score: Floats) -> None:
    priors, profiles = state.exact
    of_attributes = of_clusters = of_both = 0.0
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
