"""A finished Cobweb tree: sending rows down it, and its text."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.clusterers.cobweb.utility import Layout, Rows, Trial, set_new_leaf, set_parent, term, try_hosts
from wekaclust.data.dataset import NOMINAL, Attribute, Dataset, free_name
from wekaclust.jit import kernel
from wekaclust.progress import track

_CELLS_PER_CALL = 1 << 15


class ConceptTree(NamedTuple):
    """Nodes in pre-order, so that a node's place is its cluster number and the root is 0."""

    parents: Ints  # -1 for the root
    sizes: Ints  # in rows
    tallies: Floats

    def children(self) -> list[list[int]]:
        starts, children = (each.tolist() for each in self._child_index())
        return [children[start:end] for start, end in pairwise(starts)]

    def assign(self, layout: Layout, *data_sets: Dataset) -> Ints:
        """The nodes of the last set's rows. Every row leaves rounding errors for the next, in a copy of the tallies."""
        if self.tallies.shape != (len(self.parents), layout.width):
            raise ValueError("its nodes do not fit its attributes")
        tallies, (starts, children) = self.tallies.copy(), self._child_index()
        trial, step = Trial.of(layout, len(self.parents)), max(1, _CELLS_PER_CALL // layout.width)
        for data in data_sets:
            labels = np.zeros(len(data), dtype=np.int64)
            for start in track(range(0, len(data), step), "Assigning rows"):
                rows = Rows(data.values[start : start + step], data.weights[start : start + step])
                steps = 50 * layout.width * len(rows.weights)
                _descend.run(steps, layout, trial, tallies, starts, children, rows, labels[start:])
        return labels

    def text(self) -> str:
        """An inner node's line comes again before each of its children."""
        parents, sizes = self.parents.tolist(), self.sizes.tolist()
        inner, depths, lines = set(parents), [0], []
        for node, parent in enumerate(parents):
            if node:
                depths.append(depths[parent] + 1)
                lines.append(f"\n{'|   ' * depths[parent]}node {parent} [{sizes[parent]}]")
            if node not in inner:
                lines.append(f"\n{'|   ' * depths[node]}leaf {node} [{sizes[node]}]")
        return "".join(lines)

    def graph(self, data: Dataset | None, members: Ints) -> str:
        """In dot's language. With `data`, each node also has its rows, which `members` lists node after node."""
        rows = [] if data is None else np.split(members, self.sizes.cumsum()[:-1])
        lines = ["digraph CobwebTree {"]
        for node, (children, size) in enumerate(zip(self.children(), self.sizes.tolist(), strict=True)):
            kind, style = ("node", "") if children else ("leaf", "shape=box style=filled ")
            saved = "" if data is None else f"data =\n{_arff_text(data, rows, node, children)},\n"
            lines.append(f'N{node} [label="{kind} {node}  ({size})" {style}{saved}]')
            lines += (f"N{node}->N{child}" for child in children)
        return "\n".join(lines) + "\n}\n"

    def _child_index(self) -> tuple[Ints, Ints]:
        """Node i has `children[starts[i]:starts[i + 1]]`."""
        if not ((self.parents >= 0) & (self.parents < np.arange(len(self.parents))))[1:].all():
            raise ValueError("its nodes make no tree")
        counts = np.bincount(self.parents[1:], minlength=len(self.parents))
        return np.concatenate([[0], counts.cumsum()]), 1 + np.argsort(self.parents[1:], kind="stable")


def _arff_text(data: Dataset, rows: list[Ints], node: int, children: list[int]) -> str:
    from wekaclust.data.arff.writer import header_text, row_lines

    table = data.take(np.concatenate([rows[each] for each in children or [node]]))
    if children:
        naming = Attribute(free_name("Cluster", data.names), NOMINAL, tuple(f"C{child}" for child in children))
        places = np.repeat(np.arange(len(children), dtype=np.float64), [len(rows[child]) for child in children])
        table = replace(table.beside([naming], places[:, None]), relation=f"Cluster {node}")
    return header_text(table) + b"".join(row_lines(table)).decode()


@kernel
def _descend(
    layout: Layout, trial: Trial, tallies: Floats, starts: Ints, children: Ints, rows: Rows, labels: Ints
) -> None:
    """A row stops where a leaf of its own would do as well as any child."""
    for row in range(len(rows.weights)):
        values, weight, node = rows.values[row], rows.weights[row], 0
        set_new_leaf(layout, trial, values, weight)
        while starts[node] < starts[node + 1]:
            hosts = children[starts[node] : starts[node + 1]]
            set_parent(layout, trial, tallies[node])
            best, _, hosted, _, total = try_hosts(layout, trial, tallies, hosts, values, weight)
            if not hosted > (total + term(layout, trial, trial.new_leaf)) / (len(hosts) + 1):
                break
            node = hosts[best]
        labels[row] = node
