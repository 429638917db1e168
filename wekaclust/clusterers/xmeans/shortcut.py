"""Skipping XMeans' passes with SimpleKMeans' screened iteration, where the two are the same.

They differ only over other distances, empty clusters, and ties, which XMeans judges after taking the root.
"""

import numpy as np

from wekaclust.arrays import Floats
from wekaclust.clusterers.kmeans.lloyd import Lloyd
from wekaclust.data.dataset import Dataset
from wekaclust.geometry.space import Space

ROWS_WORTH_SKIPPING = 1000


class _NearTie(Exception):
    pass


class _LloydWithoutTies(Lloyd):
    def _assign(self) -> None:
        super()._assign()
        state = self._state
        # While there is a margin, no label is accepted without a lead beyond it.
        if state.margin[0] == 0 and (state.lead <= state.drift[state.proposed]).any():
            raise _NearTie


def skip_passes(rows: Dataset, space: Space, centres: Floats, most: int) -> int:
    """Move the centres on by up to `most` passes, and return by how many. It may be none."""
    if most < 1 or len(rows) < ROWS_WORTH_SKIPPING or not space.offers.means:
        return 0
    try:
        converged = _LloydWithoutTies(rows, space, len(centres)).run(centres, np.arange(len(rows)), most)
    except _NearTie:
        return 0
    if len(converged.centres) < len(centres):
        return 0
    centres[:] = converged.centres
    return converged.iterations
