"""Lloyd's iteration with exactly Weka's result, at a fraction of its arithmetic.

Two shortcuts screen the work, and neither decides a close call:

- A row is measured again only when the centres have moved far enough to use up its lead over the runner-up
  (after Hamerly, 2010).
- Means follow the rows that change cluster, rather than being summed afresh. That leaves them off Weka's by a
  bounded rounding error. If any row's lead is within the bound, and at the end, they are summed in Weka's order.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.data.dataset import Dataset
from wekaclust.data.statistics import Groups, Tally, add_row, tally_task, write_means, write_modes
from wekaclust.distance.blocks import (
    MANHATTAN,
    Axes,
    Block,
    finish,
    keep_nearest,
    load_block,
    measure_block,
    pair_total,
    place_point,
    prefetch_next,
)
from wekaclust.distance.space import Space
from wekaclust.jit import inline, kernel, lanes, prefetch, unsigned, where
from wekaclust.parallel import run_all, shares
from wekaclust.progress import track

_EPSILON = 2.0**-52
_SHARE_WORTH_FOLLOWING = 1 / 8  # if more rows move, summing afresh is faster
_UNDERFLOW = 1e-150  # the squares of smaller distances lose digits


class Restriction(NamedTuple):
    """Which centres compete for which rows. Rows of one kind have the same competitors."""

    kind_of_row: Ints
    competitors: Callable[[Floats], Bools]  # from the centres, a table of centres x kinds


class Converged(NamedTuple):
    centres: Floats
    groups: Groups  # the last assignment, which the centres are made from
    totals: Tally
    iterations: int
    dropped_last: bool  # whether the last iteration lost a cluster


class _State(NamedTuple):
    live: Ints  # one number: how many clusters are left
    centres: Floats
    points: Floats  # their coordinates, and a spare line
    members: Ints
    labels: Ints  # what the centres are made from
    proposed: Any  # the labels of the assignment under way
    due: Ints  # for each thread's share of the rows, from its start: those to measure again
    moved: Ints  # likewise, those whose proposed label may be new
    moved_counts: Ints
    share_starts: Ints  # and at last the number of rows
    lead: Floats  # per row: the drift of its cluster at which the runner-up may have caught up
    drift: Floats  # per cluster: how much of any lead the centres' moves can have used up so far
    moves: Floats
    wear: Floats  # per cluster: bounds its sums' rounding, in units of epsilon x value; 0 while they are Weka's
    margin: Floats  # one number: by how much a lead may be off because of that
    rounding: float  # bounds the relative error of a distance


class Lloyd:
    """Keeps its buffers, so that restarts on the same rows cost little."""

    def __init__(self, data: Dataset, space: Space, clusters: int, restriction: Restriction | None = None) -> None:
        axes, count = space.axes, len(data)
        spans = shares(count, count * clusters * len(axes.columns) // 4)
        self._data, self._space, self._restriction = data, space, restriction
        self._uses_medians = axes.metric == MANHATTAN
        # With weights or gaps the bound does not hold, and canopies have to see the exact centres.
        self._may_follow = not (
            self._uses_medians or data.is_weighted or data.extremes.has_missing.any() or restriction
        )
        self._state = state = _State(
            live=np.zeros(1, dtype=np.int64),
            centres=np.zeros((clusters, len(data.attributes))),
            points=np.zeros((clusters + 1, len(axes.columns))),
            members=np.zeros(clusters, dtype=np.int64),
            labels=np.zeros(count, dtype=np.int64),
            proposed=np.zeros(count, dtype=np.int32),
            due=np.zeros(count, dtype=np.int64),
            moved=np.zeros(count, dtype=np.int64),
            moved_counts=np.zeros(len(spans), dtype=np.int64),
            share_starts=np.array([*(start for start, _ in spans), count]),
            lead=np.zeros(count),
            drift=np.zeros(clusters),
            moves=np.zeros(clusters),
            wear=np.zeros(clusters),
            margin=np.zeros(1),
            rounding=4 * _EPSILON * (len(axes.columns) + 8),
        )
        self._groups = Groups(state.labels, np.arange(count), clusters)
        self._totals = totals = Tally.empty(data, clusters)
        self._medians = np.zeros((clusters * self._uses_medians, len(data.attributes)))
        kinds = restriction.kind_of_row if restriction else np.zeros(0, dtype=np.int64)
        self._competes = np.zeros((clusters, kinds.max(initial=-1) + 1), dtype=bool)

        self._assign_tasks = []
        for share, (start, stop) in enumerate(spans):
            block = Block.for_rows(axes, stop - start)
            arguments = (axes, data.values, space.has_gaps(data), state, kinds, self._competes, block, share)
            self._assign_tasks.append(_assign.bind(stop - start + block.steps(stop - start, clusters), *arguments))
        self._tally = tally_task(data, self._groups, totals)
        self._commit = _commit.bind(count // 2, data.values, state, totals, self._may_follow)
        steps = clusters * (20 + 3 * len(axes.columns) + totals.counts.shape[1])
        self._move_centres = _move_centres.bind(steps, axes, state, totals, self._medians, _reach(data, axes))

    def run(self, starts: Floats, order: Ints, most_iterations: int) -> Converged:
        """Iterate from these centres, adding rows in this order."""
        state, live = self._state, len(starts)
        self._groups.order[:] = order
        state.centres[:live] = starts
        state.points[:live] = self._space.coordinates(starts)
        state.labels[:] = 0
        self._start_afresh(live)
        iterations, is_fresh = 0, True
        for _ in track(range(most_iterations), "k-means"):
            iterations += 1
            self._assign()
            is_fresh = is_fresh or state.moved_counts.sum() > len(order) * _SHARE_WORTH_FOLLOWING
            changed = self._settle_labels(is_fresh)
            is_last = not changed or iterations == most_iterations
            alive = state.members[:live].nonzero()[0]
            has_lost = len(alive) < live
            if is_fresh or is_last or has_lost or not self._may_follow:
                self._recount()
            self._move_centres()
            live, is_fresh = len(alive), has_lost
            if is_last:
                break
            if has_lost:  # the labels keep their old numbers, as in Weka, so the next iteration sees a change
                self._start_afresh(live)
        labels = np.searchsorted(alive, state.labels) if has_lost else state.labels.copy()
        totals = self._totals.of_groups(alive)
        return Converged(state.centres[:live].copy(), Groups(labels, order, live), totals, iterations, has_lost)

    def _start_afresh(self, live: int) -> None:
        state = self._state
        state.live[0] = live
        state.proposed[:] = 0
        state.lead[:] = -np.inf
        state.drift[:] = 0

    def _assign(self) -> None:
        state = self._state
        state.moved_counts[:] = 0
        if self._restriction:
            competes = self._restriction.competitors(state.centres[: state.live[0]])
            if (competes != self._competes[: len(competes)]).any():
                self._competes[: len(competes)] = competes
                state.lead[:] = -np.inf
        if any(run_all(self._assign_tasks)):
            self._recount()
            self._move_centres()
            run_all(self._assign_tasks)

    def _settle_labels(self, is_fresh: bool) -> int:
        """Adopt the proposed labels and return how many changed."""
        state = self._state
        if self._uses_medians:
            has_moved = state.labels != state.proposed
            touched = np.concatenate([state.labels[has_moved], state.proposed[has_moved]])
            self._update_medians(np.arange(state.live[0]) if is_fresh else np.flatnonzero(np.bincount(touched)))
        if not is_fresh:
            return self._commit()
        changed = np.count_nonzero(state.labels != state.proposed)
        state.labels[:] = state.proposed
        state.members[:] = np.bincount(state.labels, minlength=len(state.members))
        return int(changed)

    def _update_medians(self, clusters: Ints) -> None:
        from wekaclust.clusterers.partition.medians import medians

        def update(some: Ints) -> None:
            for cluster in some:
                self._medians[cluster] = medians(self._data, np.flatnonzero(self._state.proposed == cluster))

        run_all(
            [partial(update, clusters[start:stop]) for start, stop in shares(len(clusters), self._data.values.size)]
        )

    def _recount(self) -> None:
        self._tally()
        self._state.wear[:] = 0


def _reach(data: Dataset, axes: Axes) -> float:
    """How far a centre moves if each mean is off by its attribute's largest magnitude."""
    magnitudes = np.fmax(-data.extremes.lowest, data.extremes.highest)[axes.columns] / axes.scale
    return float(np.nansum(magnitudes[~axes.is_nominal]))


@kernel
def _assign(
    axes: Axes,
    values: Floats,
    has_gaps: int,
    state: _State,
    kind_of_row: Ints,
    competes: Bools,
    block: Block,
    share: int,
) -> int:
    """Propose labels for the rows whose lead may be gone. Returns how many need the exact centres to decide."""
    due, undecided = state.due[state.share_starts[share] :][: _collect_due(state, share)], 0
    for first in range(0, len(due), len(block.totals)):
        rows = due[first:]
        count = load_block(axes, values, rows, block)
        for cluster in range(state.live[0]):
            prefetch_next(values, rows, count, cluster, state.live[0])
            measure_block(axes, block.coordinates, count, has_gaps, state.points[cluster], block.totals)
            if len(kind_of_row):
                for r in lanes(count):
                    block.totals[r] = where(competes[cluster, kind_of_row[rows[r]]], block.totals[r], np.inf)
            keep_nearest(block, count, cluster)
        undecided += _propose(axes, state, block, rows[:count], share)
    return undecided


@inline
def _collect_due(state: _State, share: int) -> int:
    first, stop, margin, count = state.share_starts[share], state.share_starts[share + 1], state.margin[0], 0
    leads, proposed, due = state.lead[first:stop], state.proposed[first:stop], state.due[first:stop]
    for place in range(len(leads)):
        due[unsigned(count)] = first + place
        count += not leads[place] > state.drift[unsigned(proposed[place])] + margin
    return count


@inline
def _propose(axes: Axes, state: _State, block: Block, rows: Ints, share: int) -> int:
    leads, margin, undecided = block.totals, state.margin[0], 0
    for r in lanes(len(rows)):
        nearest, runner_up = finish(axes, block.best[r]), finish(axes, block.second[r])
        leads[r] = runner_up * (1 - state.rounding) - nearest * (1 + state.rounding) - _UNDERFLOW
    moved, moved_count = state.moved[state.share_starts[share] :], state.moved_counts[share]
    for place in range(len(rows)):
        row, cluster = unsigned(rows[place]), int(block.winner[place])
        if cluster != state.proposed[row] == state.labels[row]:
            moved[moved_count] = row
            moved_count += 1
        state.proposed[row] = cluster
        state.lead[row] = (leads[place] + state.drift[unsigned(cluster)]) * (1 - 2 * _EPSILON)
        if margin > 0 and leads[place] <= margin:
            state.lead[row] = -np.inf
            undecided += 1
    state.moved_counts[share] = moved_count
    return undecided


@kernel
def _commit(values: Floats, state: _State, totals: Tally, may_follow: int) -> int:
    changed = 0
    for share in range(len(state.moved_counts)):
        moved = state.moved[state.share_starts[share] :][: state.moved_counts[share]]
        for place in range(len(moved)):
            prefetch(values, moved[min(place + 8, len(moved) - 1)])
            row = moved[place]
            old, new = state.labels[row], state.proposed[row]
            if old == new:
                continue
            changed += 1
            state.labels[row] = new
            for step in (-1, 1):
                cluster = old if step < 0 else new
                if may_follow:
                    size = float(state.members[cluster])
                    state.wear[cluster] = (state.wear[cluster] if state.wear[cluster] else size * size) + size + 1
                    add_row(totals, cluster, values[row], float(step))
                state.members[cluster] += step
    return changed


@kernel
def _move_centres(axes: Axes, state: _State, totals: Tally, medians: Floats, reach: float) -> None:
    """Make the centres from the totals, closing the gaps of empty clusters, and account for how far they moved."""
    point, live = state.points[len(state.points) - 1], 0
    farthest = next_farthest = error = 0.0
    for cluster in range(state.live[0]):
        size = float(state.members[cluster])
        if size == 0:
            continue
        if len(medians):
            for j in lanes(medians.shape[1]):
                state.centres[live, j] = medians[cluster, j]
        else:
            write_means(totals, cluster, state.centres[live])
        write_modes(totals, cluster, state.centres[live])
        place_point(axes, state.centres[live], point)
        move = finish(axes, pair_total(axes, point, state.points[live]))
        for axis in lanes(len(point)):
            state.points[live, axis] = point[axis]
        state.moves[live] = move
        farthest, next_farthest = max(farthest, move), max(next_farthest, min(farthest, move))
        if state.wear[cluster]:
            error = max(error, _EPSILON * reach * (state.wear[cluster] / size + size + 8))
        live += 1
    state.margin[0] = 2 * error
    for cluster in range(live):
        rival = next_farthest if state.moves[cluster] == farthest else farthest
        state.drift[cluster] = (state.drift[cluster] + state.moves[cluster] + rival) * (1 + state.rounding)
