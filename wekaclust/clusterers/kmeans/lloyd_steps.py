"""The kernels of Lloyd's iteration. `lloyd.py` says how they fit together."""

from typing import Any, NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.compat.numbers import EPSILON
from wekaclust.data.statistics import Tally, add_row, write_means, write_modes
from wekaclust.geometry.blocks import (
    Axes,
    Block,
    keep_nearest,
    load_block,
    measure_block,
    place_point,
    prefetch_next,
    reduced_distance,
    takes_square_root,
    to_distance,
)
from wekaclust.jit import inline, kernel, lanes, prefetch, sqrt, unsigned, where

_UNDERFLOW = 1e-150  # the squares of smaller distances lose digits


class RowsInPrecision(NamedTuple):
    """The rows in one precision."""

    axes: Axes
    values: Floats
    has_missing: int
    rounding: float  # bounds the relative error of a distance
    error: float  # bounds what rounding the coordinates does to a lead


class LloydState(NamedTuple):
    """The arrays that the kernels share. A row's lead is how much nearer its own centre is than the runner-up."""

    live: Ints  # one number: how many clusters are left
    centres: Floats
    points: Floats  # their coordinates, and a spare line
    members: Ints
    labels: Ints  # what the centres are made from
    proposed: Any  # the labels of the assignment under way
    due: Ints  # for each thread's share of the rows, from its start: those to measure again
    moved: Ints  # likewise, those whose proposed label is new
    moved_counts: Ints
    share_starts: Ints  # and at last the number of rows
    lead: Floats  # per row: the drift of its cluster at which the runner-up may have caught up
    drift: Floats  # per cluster: how much of any lead the centres' moves can have used up so far
    moves: Floats  # per cluster: how far its centre moved in the last iteration
    sum_error: Floats  # per cluster: bounds its sums' rounding, in epsilons x value; 0 while they are Weka's
    margin: Floats  # one number: by how much a lead may be off because of that
    rounding: float  # bounds the relative error of a distance


@kernel
def assign(
    view: RowsInPrecision,
    state: LloydState,
    kind_of_row: Ints,
    competes: Bools,
    block: Block,
    points: Floats,
    share: int,
) -> int:
    """Propose labels for the rows whose lead may be gone. Returns how many are too close to call."""
    for cluster in range(state.live[0]):
        for axis in lanes(points.shape[1]):
            points[cluster, axis] = state.points[cluster, axis]
    start = state.share_starts[share]
    due_count = _collect_due(state, share)
    due = state.due[start : start + due_count]
    undecided = 0
    for first in range(0, len(due), len(block.reduced)):
        rows = due[first:]
        count = load_block(view.axes, view.values, rows, block)
        for cluster in range(state.live[0]):
            prefetch_next(view.values, rows, count, cluster, state.live[0])
            measure_block(view.axes, block.coordinates, count, view.has_missing, points[cluster], block.reduced)
            if len(kind_of_row):
                for r in lanes(count):
                    block.reduced[r] = where(competes[cluster, kind_of_row[rows[r]]], block.reduced[r], np.inf)
            keep_nearest(block, count, cluster)
        undecided += _propose(view, state, block, rows[:count], share)
    return undecided


@inline
def _collect_due(state: LloydState, share: int) -> int:
    """List the rows of this share whose lead may be gone, and return their number."""
    first = state.share_starts[share]
    stop = state.share_starts[share + 1]
    margin = state.margin[0]
    count = 0
    leads = state.lead[first:stop]
    proposed = state.proposed[first:stop]
    due = state.due[first:stop]
    for place in range(len(leads)):
        # Always writing, and only counting on when the row is due, avoids an unpredictable branch.
        due[unsigned(count)] = first + place
        count += not leads[place] > state.drift[unsigned(proposed[place])] + margin
    return count


@inline
def _propose(view: RowsInPrecision, state: LloydState, block: Block, rows: Ints, share: int) -> int:
    leads = block.reduced
    margin = state.margin[0]
    undecided = 0
    if takes_square_root(view.axes):
        for r in lanes(len(rows)):
            block.best[r] = sqrt(block.best[r])
            block.second[r] = sqrt(block.second[r])
    for r in lanes(len(rows)):
        leads[r] = block.second[r] * (1 - view.rounding) - block.best[r] * (1 + view.rounding) - view.error - _UNDERFLOW
    moved = state.moved[state.share_starts[share] :]
    moved_count = state.moved_counts[share]
    is_exact = margin == 0 and view.error == 0
    for place in range(len(rows)):
        row = unsigned(rows[place])
        cluster = int(block.winner[place])
        if not is_exact and not leads[place] > margin:
            state.lead[row] = -np.inf
            undecided += 1
            continue
        if cluster != state.proposed[row]:
            state.proposed[row] = cluster
            moved[moved_count] = row
            moved_count += 1
        state.lead[row] = (leads[place] + state.drift[unsigned(cluster)]) * (1 - 2 * EPSILON)
    state.moved_counts[share] = moved_count
    return undecided


@kernel
def commit(values: Floats, state: LloydState, totals: Tally, may_follow: int) -> None:
    """Adopt the proposed labels, and let the totals follow the rows that moved."""
    for share in range(len(state.moved_counts)):
        moved = state.moved[state.share_starts[share] :][: state.moved_counts[share]]
        for place in range(len(moved)):
            prefetch(values, moved[min(place + 8, len(moved) - 1)])
            row = moved[place]
            old = state.labels[row]
            new = state.proposed[row]
            state.labels[row] = new
            for step in (-1, 1):
                cluster = old if step < 0 else new
                if may_follow:
                    size = float(state.members[cluster])
                    error_so_far = state.sum_error[cluster] if state.sum_error[cluster] else size * size
                    state.sum_error[cluster] = error_so_far + size + 1
                    add_row(totals, cluster, values[row], float(step))
                state.members[cluster] += step


@kernel
def move_centres(axes: Axes, state: LloydState, totals: Tally, medians: Floats, reach: float) -> None:
    """Make the centres from the totals, dropping empty clusters, and account for how far they moved."""
    point = state.points[len(state.points) - 1]
    live = 0
    farthest = 0.0
    next_farthest = 0.0
    error = 0.0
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
        move = to_distance(axes, reduced_distance(axes, point, state.points[live]))
        for axis in lanes(len(point)):
            state.points[live, axis] = point[axis]
        state.moves[live] = move
        next_farthest = max(next_farthest, min(farthest, move))
        farthest = max(farthest, move)
        if state.sum_error[cluster]:
            error = max(error, EPSILON * reach * (state.sum_error[cluster] / size + size + 8))
        live += 1
    state.margin[0] = 2 * error
    for cluster in range(live):
        rival = next_farthest if state.moves[cluster] == farthest else farthest
        state.drift[cluster] = (state.drift[cluster] + state.moves[cluster] + rival) * (1 + state.rounding)
