"""Cobweb against a naive version, which builds every merged node from its rows."""

import math

import numpy as np
import pytest

import wekaclust
from tests.support import DIFFERS, IRIS, arff_text, cli, dataset, refusal, report
from wekaclust import memory
from wekaclust.clusterers.cobweb import nodes as cobweb_nodes
from wekaclust.clusterers.cobweb.concept_tree import ConceptTree
from wekaclust.clusterers.cobweb.scheme import Cobweb
from wekaclust.clusterers.cobweb.text import dot_graph, outline
from wekaclust.data.dataset import NOMINAL, Attribute, Dataset

K = 1 / (2 * math.sqrt(math.pi))


class Node:
    """Over rows of one label out of three and then numbers, all of weight 1."""

    def __init__(self, rows, children=()):
        self.rows = list(rows)
        self.children = list(children)
        self.weight = 0
        self.labels = [0, 0, 0]
        self.numbers = [(0, 0.0, 0.0)] * (len(rows[0]) - 1)
        for row in rows:
            self.count(row, 1)

    def count(self, row, sign):
        self.weight += sign
        if row[0] == row[0]:
            self.labels[int(row[0])] += sign
        for place, (value, (count, mean, squares)) in enumerate(zip(row[1:], self.numbers, strict=True)):
            if value == value and count + sign == 0:
                self.numbers[place] = 0, 0.0, 0.0
            elif value == value:
                excess = sign * (value - mean)
                mean += excess / (count + sign)
                self.numbers[place] = count + sign, mean, squares + excess * (value - mean)

    def peaks(self, acuity):
        return [K / max(acuity, math.sqrt(max(q / (c - 1), 0)) if c > 1 else 0) for c, _, q in self.numbers]

    def utility(self, children, acuity):
        total = 0.0
        for child in children:
            gain = 0.0
            for ours, theirs in zip(child.labels, self.labels, strict=True):
                x = ours / max(1, sum(child.labels))
                y = theirs / max(1, sum(self.labels))
                gain += (x - y) * (x + y)
            for x, y in zip(child.peaks(acuity), self.peaks(acuity), strict=True):
                gain += x - y
            total += child.weight / self.weight * gain
        return total / len(children)

    def hosted(self, children, host, row, acuity):
        host.count(row, 1)
        utility = self.utility(children, acuity)
        host.count(row, -1)
        return utility

    def trials(self, children, row, acuity):
        """The utility and node of the best host and of any merge, which reorders `children`."""
        scores = [(self.hosted(children, child, row, acuity), child) for child in children]
        best, second = sorted(scores, key=lambda score: -score[0])[:2]
        leaf = self.utility([*children, Node([row])], acuity), None
        if best is scores[0]:
            return [leaf, best]
        pair = [best[1], second[1]]
        children[:] = [child for child in children if child not in pair] + pair
        merged = Node(pair[0].rows + pair[1].rows, pair)
        return [leaf, best, (self.hosted([*children[:-2], merged], merged, row, acuity), merged)]

    def insert(self, row, acuity, cutoff):
        self.count(row, 1)
        if not self.children:
            pair = [Node(self.rows), Node([row])]
            self.children = pair if self.utility(pair, acuity) >= cutoff else []
            return self.rows.append(row)
        options = self.trials(self.children, row, acuity)
        _, best = options[1]
        if best.children:
            split = [child for child in self.children if child is not best] + best.children
            options.append((self.utility([*split, Node([row])], acuity), self))
            options += [(utility, self) for utility, _ in self.trials(split, row, acuity)[1:]]
        utility, winner = max(options, key=lambda option: option[0])
        if utility < cutoff:
            self.children = []
        elif winner is self:
            self.children = split
            self.count(row, -1)
            return self.insert(row, acuity, cutoff)
        elif winner is None:
            self.children.append(Node([row]))
        else:
            self.children[-2:] = self.children[-2:] if winner is best else [winner]
            winner.insert(row, acuity, cutoff)
        return self.rows.append(row)

    def assign(self, row, acuity):
        scores = [self.hosted(self.children, child, row, acuity) for child in self.children]
        if scores and max(scores) > self.utility([*self.children, Node([row])], acuity):
            return self.children[scores.index(max(scores))].assign(row, acuity)
        return self

    def preorder(self):
        return [self, *(node for child in self.children for node in child.preorder())]


def drawn(style, count):
    draw = np.random.default_rng(count)
    numbers = draw.integers(4, size=(count, 2)) / 10 if style == "ties" else draw.normal(size=(count, 2))
    values = np.column_stack([draw.integers(3, size=count), numbers + 1e13 * (style == "far from zero")])
    values[draw.random(values.shape) < 0.05] = np.nan
    return Dataset.from_array(values, [Attribute("label", NOMINAL, ("a", "b", "c")), "x", "y"])


@pytest.mark.parametrize("style", ["ties", "normal", "far from zero"])
@pytest.mark.parametrize(("acuity", "cutoff"), [(0.05, 0.003), (0.3, 0.1)])
def test_the_tree_and_labels_are_the_naive_ones(both_forms, monkeypatch, style, acuity, cutoff):
    monkeypatch.setattr(cobweb_nodes, "_FEWEST_NEW_NODES", 2)  # so that room runs out in the middle of rows
    data = drawn(style, 120)
    test = drawn(style, 30)
    model = Cobweb(acuity=acuity, cutoff=cutoff).fit_incrementally(data)
    root = Node(data.values[:1].tolist())
    for row in data.values[1:].tolist():
        root.insert(row, acuity, cutoff)
    nodes = root.preorder()
    assert model.tree.children() == [[nodes.index(child) for child in node.children] for node in nodes]
    assert model.tree.sizes.tolist() == [len(node.rows) for node in nodes]
    assert model.tree.tallies[:, -3:].tolist() == [list(node.numbers[-1]) for node in nodes]
    for rows, labels in ((data, model.labels), (test, model.score_after_training(data, test).labels)):
        assert labels.tolist() == [nodes.index(root.assign(row, acuity)) for row in rows.values.tolist()]


def test_the_size_of_calls_changes_no_bit(both_forms, request):
    data = drawn("ties", 120)
    whole = Cobweb(acuity=0.05).fit(data)
    request.getfixturevalue("small_pieces")
    in_pieces = Cobweb(acuity=0.05).fit(data)
    assert np.array_equal(in_pieces.tree.tallies, whole.tree.tallies)
    assert np.array_equal(in_pieces.labels, whole.labels)


@pytest.mark.parametrize("parent", [2, 2**40, -1])
def test_check_refuses_nodes_that_make_no_tree(parent):
    model = Cobweb().fit(drawn("normal", 30))
    model.check()
    model.tree.parents[2] = parent
    with pytest.raises(ValueError, match="make no tree"):
        model.check()


def test_check_refuses_a_layout_of_a_false_width():
    model = Cobweb().fit(drawn("normal", 30))
    model.layout.starts[-1] = 2**29
    with pytest.raises(ValueError, match="do not fit its attributes"):
        model.check()


def test_scoring_leaves_no_trace():
    data = wekaclust.read(IRIS).without([4])
    model = Cobweb(acuity=0.1).fit(data)
    before = model.tree.tallies.copy()
    model.score_after_training(data, data)
    assert np.array_equal(model.assign(data), model.labels)
    assert np.array_equal(model.tree.tallies, before)


def test_the_graph_with_data_and_a_name_that_is_taken():
    data = dataset("p,p;p,q;q,q", "a {p,q}", "Cluster {p,q}")
    edges = 'digraph CobwebTree {\nN0 [label="node 0  (3)" ]\nN0->N1\nN0->N2\nN0->N3\n'
    leaves = "".join(f'N{node} [label="leaf {node}  (1)" shape=box style=filled ]\n' for node in (1, 2, 3))
    assert Cobweb().fit_incrementally(data).graph() == edges + leaves + "}\n"
    saved = Cobweb(save_data=True).fit_incrementally(data).graph()
    assert "@attribute Cluster_2 {C1,C2,C3}\n\n@data\np,q,C1\np,p,C2\nq,q,C3\n,\n]" in saved


def test_a_deep_tree_needs_no_recursion():
    tree = ConceptTree(np.arange(-1, 1499), np.ones(1500, dtype=np.int64), np.zeros((1500, 1)))
    assert outline(tree).endswith("\n" + "|   " * 1499 + "leaf 1499 [1]")
    assert "N1498->N1499" in dot_graph(tree, None, tree.sizes)


def test_a_single_child_is_numbered_like_any_other():
    outcomes = (cli(f"Cobweb -A 0.1 -C -1 -S {seed} -t", IRIS) for seed in range(30))
    outcome = next(outcome for outcome in outcomes if DIFFERS in outcome.err)
    assert "single child" in outcome.err
    assert "node -1" not in outcome.out


def test_an_unseen_label_counts_like_a_declared_one_that_no_row_has():
    rows = "p,1;p,2;q,8;q,9;p,7"
    test = dataset("z,1;z,9;q,2", "a {p,q,z}", "x numeric")
    narrow, wide = (Cobweb().fit(dataset(rows, f"a {labels}", "x numeric")) for labels in ("{p,q}", "{p,q,z}"))
    assert narrow.assign(test).tolist() == wide.assign(test).tolist()


def test_weights_count_only_row_by_row(tmp_path):
    file = tmp_path / "w.arff"
    file.write_bytes(arff_text("0;1,{0};3,{40};7;15,{0.5}"))
    assert "takes no row weights" in refusal("Cobweb -t", file)
    assert "node 0 [5]" in report("java weka.clusterers.Cobweb -t", file)
    assert Cobweb().fit_incrementally(wekaclust.read(file)).tree.tallies[0, 0] == 42.5
    assert "-force-batch-training" in cli("java weka.clusterers.Cobweb -S 7 -t", file).err


@pytest.mark.parametrize(
    ("options", "text", "message"),
    [
        ("-A 0", arff_text("0;1"), "-A must be a number above 0"),
        ("", arff_text(""), "no training rows"),
        ("--split 66", arff_text("1"), "no training rows"),
        ("", arff_text("1e300;-1e300"), "too large"),
        ("", arff_text("1;Infinity"), "infinite value"),
        ("", arff_text("a;b", "s string"), "string attribute"),
    ],
)
def test_refusals(options, text, message):
    assert message in refusal("Cobweb -t -", options, stdin=text)


def test_a_tree_that_cannot_fit_is_refused(monkeypatch):
    monkeypatch.setattr(memory, "memory_limit", lambda: 1 << 26)
    with pytest.raises(wekaclust.DataError, match="Cobweb's tree needs"):
        Cobweb().fit(Dataset.from_array(np.zeros((2, 10_000))))
