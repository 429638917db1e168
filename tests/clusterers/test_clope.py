"""CLOPE against a naive version, which measures each cluster from its rows."""

import math
from dataclasses import replace

import numpy as np
import pytest

import wekaclust
from tests.support import DIFFERS, arff_text, cli, dataset, refusal
from wekaclust.clusterers.clope.scheme import CLOPE
from wekaclust.data.dataset import NOMINAL, Attribute, Dataset
from wekaclust.data.sparse import SparseRows


def baskets(data):
    """A sparse row's items are its stored columns, and a dense row's are its columns with their values."""
    found = []
    for row, is_sparse in zip(data.values.tolist(), data.sparse_flags(), strict=True):
        if is_sparse:
            found.append({column for column, value in enumerate(row) if value})
        else:
            found.append({(column, value) for column, value in enumerate(row) if not math.isnan(value)})
    return found


def profit(rows, repulsion):
    width = len(set().union(*rows))
    return sum(map(len, rows)) * len(rows) / math.pow(width, repulsion) if width else math.nan


def best(clusters, row, repulsion, to_beat):
    chosen = -1
    for number, rows in enumerate(clusters):
        gain = profit([*rows, row], repulsion) - profit(rows, repulsion)
        if gain > to_beat:
            chosen = number
            to_beat = gain
    return chosen


def naive(rows, repulsion):
    clusters = []
    labels = {}
    for place, row in [*enumerate(rows)] * 2:
        if place in labels:
            clusters[labels[place]].remove(row)
        label = best(clusters, row, repulsion, profit([row], repulsion))
        if label < 0:
            label = len(clusters)
            clusters.append([])
        clusters[label].append(row)
        labels[place] = label
    return clusters, list(labels.values())


def drawn(count, sparse_share):
    draw = np.random.default_rng(count)
    values = draw.choice([0, 1, 2, np.nan], size=(count, 5), p=[0.5, 0.25, 0.15, 0.1])
    attributes = [*(Attribute(name, NOMINAL, ("p", "q", "r")) for name in "abc"), "x", "y"]
    return replace(Dataset.from_array(values, attributes), written_sparse=draw.random(count) < sparse_share)


@pytest.mark.parametrize("sparse_share", [0, 0.5, 1])
@pytest.mark.parametrize("repulsion", [1, 2, 2.6, 4.0])
def test_training_and_test_rows_go_where_the_naive_version_puts_them(both_forms, small_pieces, repulsion, sparse_share):
    data = drawn(120, sparse_share)
    test = drawn(40, sparse_share)
    model = CLOPE(repulsion=repulsion).fit(data)
    clusters, labels = naive(baskets(data), repulsion)
    assert (model.labels.tolist(), model.cluster_count) == (labels, len(clusters))
    assert model.assign(test).tolist() == [best(clusters, row, repulsion, -math.inf) for row in baskets(test)]


def test_emptied_clusters_keep_their_numbers():
    assert CLOPE().fit(dataset("0;1;3;7;15")).labels.tolist() == [5, 6, 7, 8, 9]


def test_numbers_that_print_alike_are_one_item():
    assert CLOPE().fit(dataset("1;1.0000001;2;2")).labels.tolist() == [0, 0, 1, 1]


def test_test_rows_are_looked_at(tmp_path):
    header = "a {p,q,z}", "b {p,q}"
    train = tmp_path / "train.arff"
    train.write_bytes(arff_text("p,p;p,p;q,q;q,q", *header))
    assert CLOPE().fit(wekaclust.read(train)).assign(dataset("q,q;z,q;p,?", *header)).tolist() == [1, 1, 0]
    assert DIFFERS in cli("CLOPE --split 50 -t", train).err
    assert cli("CLOPE -t", train).err == ""


def test_items_of_different_attributes_never_collide():
    """Weka reads both 10 in attribute 1 and 0 in attribute 11 as "110"."""
    rows = ["?,10" + ",?" * 10, "?," * 11 + "0"]
    outcome = cli("CLOPE -t -", stdin=arff_text(";".join(rows * 2), *(f"a{j} {{0,10}}" for j in range(12))))
    assert outcome.out.count("2 ( 50%)") == 2
    assert f"{DIFFERS}: the values of 'a1' and 'a11'" in outcome.err


def test_sparse_rows_stay_sparse(monkeypatch):
    header = [f"w{j} numeric" for j in range(3000)]
    data = dataset("{0 1,5 2};{7 1,2999 1};{0 3,5 ?};{7 1,9 0,2999 4}", *header)
    monkeypatch.delattr(SparseRows, "to_dense")
    model = CLOPE().fit(data)
    assert model.labels.tolist() == model.assign(data).tolist() == [0, 1, 0, 1]


def test_unused_input_is_noted_and_no_rows_are_refused():
    notes = cli("CLOPE -t -", stdin=arff_text("1,{2};2;3;{0 7}")).err
    assert all(words in notes for words in ("same weight", "as a label", "not at their values"))
    assert "no training rows" in refusal("CLOPE -t -", stdin=arff_text(""))
