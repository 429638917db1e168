"""Degenerate data, for every clusterer in every test mode: a report that adds up, or a refusal that names the cause."""

import json
import re

import numpy as np
import pytest

import wekaclust
from tests.support import arff_text, cli, dataset, refusal
from wekaclust.scheme import registry

CLUSTERERS = [registry.short_name(name) for name in registry.SCHEMES[registry.CLUSTERER]]
POINTS = np.abs(np.random.default_rng(1).normal(size=(24, 2)) + 7 * (np.arange(24) % 2)[:, None]).round(2).tolist()
XY = ("x numeric", "y numeric")
QUICK = {"EM": "-X 2 -K 2", "CascadeSimpleKMeans": "-max 3 -restarts 2"}


def rows(row=lambda place, x, y: f"{x},{y}", label=lambda place: "ab"[place % 2], end=lambda place: "", count=24):
    return ";".join(f"{row(place, *point)},{label(place)}{end(place)}" for place, point in enumerate(POINTS[:count]))


def file(text, *attributes):
    return arff_text(text, *(attributes or XY), "class {a,b,unused}")


USABLE = {
    "all-missing column": file(rows(lambda _, x, y: f"{x},?")),
    "all-missing row": file(rows() + ";?,?,a"),
    "all rows equal": file(rows(lambda *_: "3,4")),
    "two distinct rows": file(rows(lambda place, *_: f"{1 + place % 2},4")),
    "constant column": file(rows(lambda _, x, y: f"{x},5")),
    "NaN as text": file(rows() + ";NaN,1,a"),
    "negative values": file(rows(lambda _, x, y: f"{-x},{y}")),
    "tiny values": file(rows(lambda _, x, y: f"{x}e-12,{y}e-12")),
    "large values": file(rows(lambda _, x, y: f"{x}e15,{y}")),
    "timestamps": file(rows(lambda _, x, y: f"{1.7e12 + 20 * x},{y}")),
    "lattice of ties": file(rows(lambda place, *_: f"{place % 5},{place // 5}")),
    "missing classes": file(rows(label=lambda place: "ab??"[place % 4])),
    "one row": file(rows(count=1)),
    "two rows": file(rows(count=2)),
    "single-valued nominal": file(rows(lambda _, x, y: f"{x},k"), "x numeric", "c {k}"),
    "nominal without labels": file(rows(lambda _, x, y: f"{x},?"), "x numeric", "c {}"),
    "odd names": file(rows(lambda place, x, y: f"{x},'{'男 😀'[place % 3]}'"), "'' real", "'性 \\'别' {男,' ',😀}"),
    "wide": file(rows(lambda _, x, y: ",".join([str(x), str(y)] * 60)), *(f"a{j} real" for j in range(120))),
    "sparse rows": file(";".join(f"{{{place % 2} {x}}}" for place, (x, _) in enumerate(POINTS))),
    "fractional weights": file(rows(end=lambda place: f",{{{0.3 + place % 3}}}")),
    "zero weights": file(rows(end=lambda place: f",{{{place % 3}}}")),
    "date attribute": file(rows(lambda place, x, y: f"{x},{2000 + place}"), "x real", "when date yyyy"),
    "string attribute": file(rows(lambda place, x, y: f"{x},s{place}"), "x real", "remark string"),
    "overflowing values": file(rows(lambda _, x, y: f"{x}e300,{y}")),
}
# What a refusal of such data has to mention. Other data may be refused only for a kind of value that a scheme lacks.
CAUSES = {
    "one row": "row",
    "two rows": "row",
    "fractional weights": "weight",
    "zero weights": "weight",
    "date attribute": "--ignore when",
    "string attribute": "--ignore remark",
    "overflowing values": "'x'",
    "wide": "(STING|WaveCluster) takes at most 6 attributes|CLIQUE would have to search",
}
LACKING = "cannot use the nominal|(sIB|LDA) needs counts"


@pytest.mark.parametrize("case", USABLE)
@pytest.mark.parametrize("scheme", CLUSTERERS)
def test_every_row_is_accounted_for(scheme, case, tmp_path):
    (path := tmp_path / "data.arff").write_bytes(USABLE[case])
    count = len(wekaclust.read(path))
    modes = {"-c class": count, "--ignore class": count, "--ignore class --split 66": count - count * 66 // 100}
    for mode, expected in (modes | {f"--ignore class -T '{path}'": count}).items():
        outcome = cli(scheme, QUICK.get(scheme, ""), "-t", path, mode, "--save", tmp_path / "out.csv")
        if outcome.status:
            assert (outcome.status, outcome.out) == (2, "")
            assert re.search(f"{CAUSES.get(case, LACKING)}|{LACKING}", outcome.err), outcome.err
            continue
        counts = outcome.out.rpartition("Clustered Instances")[2].partition("Class attribute")[0]
        figures = re.findall(r"(\d+) \( *\d+%\)", counts) + re.findall(r"Unclustered instances : (\d+)", counts)
        assert sum(map(int, figures)) == expected
        assert len((tmp_path / "out.csv").read_bytes().splitlines()) == 1 + expected


@pytest.mark.parametrize("case", USABLE)
@pytest.mark.parametrize("scheme", CLUSTERERS)
def test_json_indices_and_a_saved_model_exist_whenever_a_report_does(scheme, case, tmp_path):
    arguments = (scheme, QUICK.get(scheme, ""), "-t - -c class")
    outcome = cli(*arguments, "--json --metrics --save-model", tmp_path / "m", stdin=USABLE[case])
    if outcome.status:
        assert "too large" in outcome.err or cli(*arguments, stdin=USABLE[case]).status
    else:
        document = json.loads(outcome.out, parse_constant=pytest.fail)
        assert sum(each["count"] for each in document["clusters"]) + document["unclustered"] == document["instances"]
        assert (document["model"]["type"], "sse" in document["metrics"]) == (scheme, True)
        assert wekaclust.load_model(tmp_path / "m").cluster_count == document["model"]["cluster_count"]


@pytest.mark.parametrize("scheme", CLUSTERERS)
def test_what_no_scheme_can_take(scheme):
    def message(text, options="-c class"):
        return refusal(scheme, "-t -", options, stdin=text)

    assert "no training rows" in message(file(""))
    assert "no training rows" in message(file(rows()), "--ignore class --split 1")
    assert "line 30: 'y' has an infinite value" in message(file(rows() + ";1,-Infinity,a"))
    assert "no attributes are left" in message(file(rows()), "--ignore first-last")
    assert "must be nominal" in message(file(rows()), "-c x")
    assert "no row has a value for the class" in message(file(rows(label=lambda _: "?")))
    assert "'-bogus' is not one of its options" in message(file(rows()), "-bogus 3")


@pytest.mark.parametrize("scheme", [name for name in CLUSTERERS if name != "CLOPE"])  # its items are the stored values
def test_dense_and_sparse_rows_give_the_same_clusters(scheme):
    for seed in range(3):
        draw = np.random.default_rng(seed)
        values = (draw.integers(1, 30, size=(30, 4)) * (draw.random((30, 4)) < 0.7)).tolist()
        attributes = [f"a{column} numeric" for column in range(4)]
        dense = dataset(";".join(",".join(map(str, row)) for row in values), *attributes)
        stored = (",".join(f"{column} {value}" for column, value in enumerate(row) if value) for row in values)
        sparse = dataset(";".join(f"{{{row}}}" for row in stored), *attributes)
        one, other = (wekaclust.run(f"{scheme} {QUICK.get(scheme, '')}", each).evaluation for each in (dense, sparse))
        assert (one.labels.tolist(), one.log_likelihood) == (other.labels.tolist(), other.log_likelihood)
