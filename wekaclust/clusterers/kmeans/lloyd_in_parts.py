"""Lloyd's iteration as sums over parts of the rows. A part keeps nothing between passes, so any may be run again."""

from collections.abc import Sequence
from functools import partial, reduce
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.kmeans.lloyd import Converged
from wekaclust.data.dataset import Dataset
from wekaclust.data.statistics import Grouping, Groups, Tally, tally
from wekaclust.geometry.space import Space
from wekaclust.progress import track


class _PassTotals(NamedTuple):
    totals: Tally
    members: Ints
    digest: bytes  # of the labels, to tell whether any has changed

    def plus(self, other: "_PassTotals") -> "_PassTotals":
        return _PassTotals(self.totals.plus(other.totals), self.members + other.members, self.digest + other.digest)


def converge(data: Dataset, space: Space, starts: Sequence[Floats], limit: int) -> list[tuple[Converged, Grouping]]:
    """A run from each start, all in the same passes. The grouping is the last assignment."""
    running = dict(enumerate(starts))
    digests = dict.fromkeys(range(len(starts)), b"")
    outcomes: dict[int, tuple[Converged, Grouping]] = {}
    no_rows = np.zeros(0, dtype=np.int64)
    for iteration in track(range(1, limit + 1), "k-means"):
        by_part = data.each(partial(_statistics_of_runs, space, list(running.values())))
        for (run, centres), parts in zip(list(running.items()), zip(*by_part, strict=True), strict=True):
            totals, members, digest = reduce(_PassTotals.plus, parts)
            alive = np.flatnonzero(members)
            totals = totals.of_groups(alive)
            # As in Weka, every row starts in cluster 0.
            has_changed = digest != digests[run] if iteration > 1 else members[1:].any()
            running[run] = totals.centres()
            digests[run] = digest
            if not has_changed or iteration == limit:
                groups = Groups.of(no_rows, len(alive))
                has_lost = len(alive) < len(centres)
                converged = Converged(running.pop(run), groups, totals, iteration, has_lost)
                outcomes[run] = converged, partial(_groups, space, centres, alive)
        if not running:
            break
    return [outcomes[run] for run in range(len(starts))]


def _statistics_of_runs(space: Space, runs: list[Floats], part: Dataset) -> list[_PassTotals]:
    return [_statistics(space, centres, part) for centres in runs]


def _statistics(space: Space, centres: Floats, part: Dataset) -> _PassTotals:
    labels = space.nearest(centres, part).labels
    compact = labels.astype(np.min_scalar_type(labels.max(initial=0)))
    digest = sha256(compact.tobytes()).digest()
    totals = tally(part, Groups.of(labels, len(centres)))
    members = np.bincount(labels, minlength=len(centres))
    return _PassTotals(totals, members, digest)


def _groups(space: Space, centres: Floats, alive: Ints, part: Dataset) -> Groups:
    return Groups.of(np.searchsorted(alive, space.nearest(centres, part).labels), len(alive))
