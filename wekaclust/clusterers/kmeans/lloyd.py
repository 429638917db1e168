"""Lloyd's iteration with exactly Weka's result, at a fraction of its arithmetic.

Three shortcuts screen the work, and none decides a close call:

- A row is measured again only when the centres have moved far enough to use up its lead over the runner-up
  (after Hamerly, 2010).
- It is measured in single precision first, and exactly only if its lead is within that precision's error.
- Means follow the rows that change cluster, rather than being summed afresh. That leaves them off Weka's by a
  bounded rounding error. If any row's lead is within the bound, and at the end, they are summed in Weka's order.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.clusterers.kmeans.lloyd_steps import LloydState, RowsInPrecision, assign, commit, move_centres
from wekaclust.compat.numbers import EPSILON
from wekaclust.data.dataset import Dataset
from wekaclust.data.statistics import Groups, Tally, tally_task
from wekaclust.geometry.blocks import Axes, Block
from wekaclust.geometry.space import Space
from wekaclust.jit import Task
from wekaclust.parallel import run_all, shares
from wekaclust.progress import track
from wekaclust.work import share_out

CELLS_WORTH_SCREENING = 400_000
_SHARE_WORTH_FOLLOWING = 1 / 8  # if more rows move, summing afresh is faster
_SINGLE_EPSILON = 2.0**-23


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


class Lloyd:
    """Keeps its buffers, so that restarts on the same rows cost little."""

    def __init__(self, data: Dataset, space: Space, clusters: int, restriction: Restriction | None = None) -> None:
        axes = space.axes
        count = len(data)
        spans = shares(count, count * clusters * len(axes.columns) // 4)
        self._data = data
        self._space = space
        self._restriction = restriction
        self._uses_medians = space.offers.medians
        # With weights or missing values the bound does not hold, and canopies have to see the exact centres.
        self._may_follow = not (
            self._uses_medians or data.is_weighted or data.extremes.has_missing.any() or restriction
        )
        state = LloydState(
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
            sum_error=np.zeros(clusters),
            margin=np.zeros(1),
            rounding=4 * EPSILON * (len(axes.columns) + 8),
        )
        self._state = state
        self._groups = Groups(state.labels, np.arange(count), clusters)
        totals = Tally.empty(data, clusters)
        self._totals = totals
        self._medians = np.zeros((clusters if self._uses_medians else 0, len(data.attributes)))
        self._kinds = restriction.kind_of_row if restriction else np.zeros(0, dtype=np.int64)
        self._competes = np.zeros((clusters, self._kinds.max(initial=-1) + 1), dtype=bool)

        values, has_missing = space.kernel_rows(data)
        self._exact_tasks = self._bind_assign(RowsInPrecision(axes, values, has_missing, state.rounding, 0.0))
        self._screen_tasks = []
        # Scaled coordinates lie in [0, 1], which bounds the error. Labels alone tie too often for a screen to help.
        is_scaled = (axes.top == 1).all() and not axes.bottom.any() and not axes.is_nominal.all()
        if is_scaled and count * len(axes.columns) >= CELLS_WORTH_SCREENING:
            rounding = state.rounding * _SINGLE_EPSILON / EPSILON
            error = 2 * _SINGLE_EPSILON * len(axes.columns)
            single_axes, single_values = space.in_single_precision(data)
            screened = RowsInPrecision(single_axes, single_values, has_missing, rounding, error)
            self._screen_tasks = self._bind_assign(screened)
        self._tally = tally_task(data, self._groups, totals)
        self._commit = commit.bind(count // 2, data.values, state, totals, self._may_follow)
        steps = clusters * (20 + 3 * len(axes.columns) + totals.counts.shape[1])
        self._move_centres = move_centres.bind(steps, axes, state, totals, self._medians, _reach(data, axes))

    def run(self, starts: Floats, order: Ints, most_iterations: int) -> Converged:
        """Iterate from these centres, adding rows in this order."""
        state = self._state
        live = len(starts)
        self._groups.order[:] = order
        state.centres[:live] = starts
        state.points[:live] = self._space.coordinates(starts)
        state.labels[:] = 0
        self._start_afresh(live)
        iterations = 0
        is_fresh = True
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
            live = len(alive)
            is_fresh = has_lost
            if is_last:
                break
            if has_lost:  # the labels keep their old numbers, as in Weka, so the next iteration sees a change
                self._start_afresh(live)
        labels = np.searchsorted(alive, state.labels) if has_lost else state.labels.copy()
        totals = self._totals.of_groups(alive)
        return Converged(state.centres[:live].copy(), Groups(labels, order, live), totals, iterations, has_lost)

    def _bind_assign(self, view: RowsInPrecision) -> list[Task]:
        state = self._state
        tasks = []
        for share, count in enumerate(np.diff(state.share_starts).tolist()):
            block = Block.for_rows(view.axes, count)
            points = np.zeros_like(state.points, view.values.dtype)
            steps = count + block.steps(count, len(state.centres))
            tasks.append(assign.bind(steps, view, state, self._kinds, self._competes, block, points, share))
        return tasks

    def _start_afresh(self, live: int) -> None:
        state = self._state
        state.live[0] = live
        state.proposed[:] = 0
        state.lead[:] = -np.inf
        state.drift[:] = 0

    def _assign(self) -> None:
        """Propose a label for each row. Whatever one stage leaves undecided goes to a more exact one."""
        state = self._state
        state.moved_counts[:] = 0
        if self._restriction:
            competes = self._restriction.competitors(state.centres[: state.live[0]])
            if (competes != self._competes[: len(competes)]).any():
                self._competes[: len(competes)] = competes
                state.lead[:] = -np.inf
        if self._screen_tasks and not any(run_all(self._screen_tasks)):
            return
        if any(run_all(self._exact_tasks)):
            self._recount()
            self._move_centres()
            run_all(self._exact_tasks)

    def _settle_labels(self, is_fresh: bool) -> int:
        """Adopt the proposed labels and return how many changed."""
        state = self._state
        if self._uses_medians:
            has_moved = state.labels != state.proposed
            touched = np.concatenate([state.labels[has_moved], state.proposed[has_moved]])
            self._update_medians(np.arange(state.live[0]) if is_fresh else np.flatnonzero(np.bincount(touched)))
        if not is_fresh:
            self._commit()
            return int(state.moved_counts.sum())
        changed = np.count_nonzero(state.labels != state.proposed)
        state.labels[:] = state.proposed
        state.members[:] = np.bincount(state.labels, minlength=len(state.members))
        return int(changed)

    def _update_medians(self, clusters: Ints) -> None:
        from wekaclust.clusterers.kmeans.medians import medians

        def update(some: Ints) -> None:
            for cluster in some:
                self._medians[cluster] = medians(self._data, np.flatnonzero(self._state.proposed == cluster))

        operations_each = self._data.values.size // max(1, len(clusters))
        share_out(len(clusters), operations_each, lambda span: partial(update, clusters[span]))

    def _recount(self) -> None:
        """Sum the clusters afresh in Weka's order, which clears their rounding error."""
        self._tally()
        self._state.sum_error[:] = 0


def _reach(data: Dataset, axes: Axes) -> float:
    """How far a centre moves if each mean is off by its attribute's largest magnitude."""
    magnitudes = np.fmax(-data.extremes.lowest, data.extremes.highest)[axes.columns] / axes.scale
    return float(np.nansum(magnitudes[~axes.is_nominal]))
