"""A Cobweb tree as Weka prints it: the indented outline of the report, and the graph that -g writes."""

from dataclasses import replace

import numpy as np

from wekaclust.arrays import Ints
from wekaclust.clusterers.cobweb.concept_tree import ConceptTree
from wekaclust.data.dataset import NOMINAL, Attribute, Dataset, free_name

_INDENT = "|   "


def outline(tree: ConceptTree) -> str:
    """As in Weka, an inner node's line comes again before each of its children."""
    parents = tree.parents.tolist()
    sizes = tree.sizes.tolist()
    inner_nodes = set(parents)
    depths = [0]
    lines = []
    for node, parent in enumerate(parents):
        if node > 0:
            depths.append(depths[parent] + 1)
            lines.append(f"\n{_INDENT * depths[parent]}node {parent} [{sizes[parent]}]")
        if node not in inner_nodes:
            lines.append(f"\n{_INDENT * depths[node]}leaf {node} [{sizes[node]}]")
    return "".join(lines)


def dot_graph(tree: ConceptTree, data: Dataset | None, members: Ints) -> str:
    """In Graphviz's language. With `data`, each node also has its rows, which `members` lists node after node."""
    rows_by_node = [] if data is None else np.split(members, tree.sizes.cumsum()[:-1])
    sizes = tree.sizes.tolist()
    lines = ["digraph CobwebTree {"]
    for node, children in enumerate(tree.children()):
        kind = "node" if children else "leaf"
        style = "" if children else "shape=box style=filled "
        saved = "" if data is None else f"data =\n{_arff_text(data, rows_by_node, node, children)},\n"
        lines.append(f'N{node} [label="{kind} {node}  ({sizes[node]})" {style}{saved}]')
        lines.extend(f"N{node}->N{child}" for child in children)
    return "\n".join(lines) + "\n}\n"


def _arff_text(data: Dataset, rows_by_node: list[Ints], node: int, children: list[int]) -> str:
    """A leaf's rows, or an inner node's child by child, with a new attribute that names the child."""
    from wekaclust.data.arff.writer import header_text, row_lines

    if children:
        groups = [rows_by_node[child] for child in children]
        labels = tuple(f"C{child}" for child in children)
        attribute = Attribute(free_name("Cluster", data.names), NOMINAL, labels)
        values = np.repeat(np.arange(len(children), dtype=np.float64), [len(group) for group in groups])
        table = data.take(np.concatenate(groups)).beside([attribute], values[:, None])
        table = replace(table, relation=f"Cluster {node}")
    else:
        table = data.take(rows_by_node[node])
    return header_text(table) + b"".join(row_lines(table)).decode()
