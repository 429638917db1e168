"""A finished Cobweb tree, and sending rows down it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.cobweb.utility import (
    TallyLayout,
    UtilityScratch,
    WeightedRows,
    set_new_leaf,
    set_parent,
    try_hosts,
    utility_term,
)
from wekaclust.data.dataset import Dataset
from wekaclust.jit import kernel
from wekaclust.work import calls

# The cost of assigning a row, for each cell of a tally. It allows for a deep tree with many children to a node.
_OPERATIONS_PER_CELL = 1 << 15


class ConceptTree(NamedTuple):
    """Nodes in pre-order, so that a node's place is its cluster number and the root is 0."""

    parents: Ints  # -1 for the root
    sizes: Ints  # in rows
    tallies: Floats

    def children(self) -> list[list[int]]:
        starts, children = self._child_index()
        listed = children.tolist()
        return [listed[start:stop] for start, stop in pairwise(starts.tolist())]

    def assign(self, layout: TallyLayout, *data_sets: Dataset) -> Ints:
        """Send the rows of each set down the tree, and return the nodes at which those of the last set stop.

        As in Weka, each row leaves rounding errors in the tallies, which can settle a later row's ties. That is why
        earlier sets matter. The errors go into a copy, so the tree itself stays as it is.
        """
        tallies = self.tallies.copy()
        starts, children = self._child_index()
        scratch = UtilityScratch.of(layout, len(self.parents))
        for data in data_sets:
            labels = np.zeros(len(data), dtype=np.int64)
            for span in calls(len(data), _OPERATIONS_PER_CELL * layout.width, "Assigning rows"):
                rows = WeightedRows(data.values[span], data.weights[span])
                steps = 50 * layout.width * len(rows.weights)
                _descend.run(steps, layout, scratch, tallies, starts, children, rows, labels[span])
        return labels

    def _child_index(self) -> tuple[Ints, Ints]:
        """`starts` and `children`, such that node i has `children[starts[i]:starts[i + 1]]`."""
        counts = np.bincount(self.parents[1:], minlength=len(self.parents))
        starts = np.concatenate([[0], counts.cumsum()])
        children = 1 + np.argsort(self.parents[1:], kind="stable")
        return starts, children


@kernel
def _descend(
    layout: TallyLayout,
    scratch: UtilityScratch,
    tallies: Floats,
    starts: Ints,
    children: Ints,
    rows: WeightedRows,
    labels: Ints,
) -> None:
    """A row stops where a leaf of its own would do as well as any child."""
    for row in range(len(rows.weights)):
        values = rows.values[row]
        weight = rows.weights[row]
        set_new_leaf(layout, scratch, values, weight)
        node = 0
        while starts[node] < starts[node + 1]:
            hosts = children[starts[node] : starts[node + 1]]
            set_parent(layout, scratch, tallies[node])
            best, _, host_utility, _, sum_of_terms = try_hosts(layout, scratch, tallies, hosts, values, weight)
            leaf_term = utility_term(layout, scratch, scratch.new_leaf)
            leaf_utility = (sum_of_terms + leaf_term) / (len(hosts) + 1)
            if not host_utility > leaf_utility:
                break
            node = hosts[best]
        labels[row] = node
