import io
import json
import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import wekaclust
from tests.saved_models import FOLDER, SCHEMES, described, fitted, training_data
from tests.support import CUSTOMERS, IRIS, ROOT, refusal, report
from wekaclust.model_file import tags
from wekaclust.model_file.archive import parse_saved
from wekaclust.model_file.migrations import VERSION
from wekaclust.scheme import registry

COLLECTIONS = sorted(path.stem for path in FOLDER.glob("format-*.zip"))


@cache
def stored(collection):
    """Each model's file by name, and what it described and assigned when it was stored."""
    with zipfile.ZipFile(FOLDER / f"{collection}.zip") as archive:
        expected = json.loads(archive.read("expected.json"))
        return {name: archive.read(f"{name}.model") for name in expected}, expected


def index_of(content):
    return zipfile.ZipFile(io.BytesIO(content)).read("model.json").decode()


def test_every_scheme_distance_filter_and_record_has_a_stored_model():
    """If not, add one to tests/saved_models.py and store a further collection."""
    present = [name for name in COLLECTIONS if name.startswith(f"format-{VERSION}")]
    text = "".join(index_of(content) for name in present for content in stored(name)[0].values())
    assert set(registry.KINDS) - set(re.findall(r'"scheme": "([^"]+)"', text)) == set()
    assert set(tags.RECORDS) - set(re.findall(r'"tag": "([^"]+)"', text)) == set()


@pytest.mark.parametrize("name", SCHEMES)
def test_a_saved_model_assigns_and_describes_alike(name, tmp_path):
    test = training_data(name)[1]
    model = fitted(name)
    wekaclust.save_model(model, tmp_path / "m", keeps_report=True)
    loaded = wekaclust.load_model(tmp_path / "m")
    assert (loaded.describe(), loaded.scheme, loaded.graph()) == (model.describe(), model.scheme, model.graph())
    wekaclust.save_model(model, tmp_path / "shared")
    for each in (loaded, wekaclust.load_model(tmp_path / "shared")):
        for ours, theirs in zip(each.score(test), model.score(test), strict=True):
            assert ours is theirs is None or np.array_equal(ours, theirs, equal_nan=True)


@pytest.mark.parametrize("collection", COLLECTIONS)
def test_stored_models_still_load_and_assign_alike(collection):
    files, expected = stored(collection)
    for name, (text, labels) in expected.items():
        model = parse_saved(files[name], name).model
        assert (described(model), model.assign(training_data(name)[1]).tolist()) == (text, labels), name


def test_a_file_names_nothing_of_the_source():
    text = "".join(map(index_of, stored(f"format-{VERSION}")[0].values()))
    for record in tags.RECORDS.values():
        assert f'"{record.home.partition(":")[0]}' not in text
    assert all(tag.islower() for tag in tags.RECORDS)


def test_stored_models_load_after_modules_and_classes_are_renamed(tmp_path):
    shutil.copytree(ROOT / "wekaclust", package := tmp_path / "wekaclust", ignore=shutil.ignore_patterns("__pycache__"))
    (package / "fitting" / "centre_table.py").rename(package / "fitting" / "moved.py")
    for file in package.rglob("*.py"):
        text = file.read_text("utf-8").replace("fitting.centre_table", "fitting.moved")
        file.write_text(re.sub(r"\b(KMeansModel|Fills|Axes)\b", r"Other\1", text), "utf-8")
    program = "import sys, wekaclust; print(type(wekaclust.load_model(sys.argv[1])).__name__)"
    for collection in COLLECTIONS:
        (tmp_path / "m").write_bytes(stored(collection)[0]["mixed kmeans"])
        done = subprocess.run([sys.executable, "-c", program, "m"], cwd=tmp_path, capture_output=True, text=True)
        assert done.stdout == "OtherKMeansModel\n", done.stderr


def shortened(content, member, axis):
    """None if the array has nothing to lose along that axis."""
    array = np.load(io.BytesIO(zipfile.ZipFile(io.BytesIO(content)).read(member)))
    if array.ndim <= axis or not array.shape[axis]:
        return None
    np.save(buffer := io.BytesIO(), np.delete(array, -1, axis))
    return rewritten(content, lambda name, old: buffer.getvalue() if name == member else old)


@pytest.mark.parametrize("collection", ["format-1", f"format-{VERSION}"])
def test_a_shortened_array_never_changes_the_clusters(collection):
    """Format 1 does not state its shapes, so an array that nothing else depends on may go unnoticed there."""
    files, expected = stored(collection)
    for name in stored("format-1")[0]:
        members = [each for each in zipfile.ZipFile(io.BytesIO(files[name])).namelist() if each.endswith(".npy")]
        for damaged in filter(None, (shortened(files[name], member, axis) for member in members for axis in (0, 1))):
            try:
                model = parse_saved(damaged, name).model
            except wekaclust.DataError:
                continue
            assert collection == "format-1"
            assert model.assign(training_data(name)[1]).tolist() == expected[name][1], name


def test_apply(tmp_path):
    model, first, second = (tmp_path / name for name in ("m.model", "1.csv", "2.csv"))
    trained = report("EM -N 3 -c segment --ignore age -t", CUSTOMERS, "--save-model", model, "--save", first)
    applied = report("apply", model, "-T", CUSTOMERS, "-c segment --save", second)
    assert applied.partition("Clustered Instances")[2] == trained.partition("Clustered Instances")[2]
    assert first.read_text() == second.read_text()
    assert "region,children,mortgage,segment,cluster,probability_0,probability_1,probability_2\n" in first.read_text()
    assert "1 (100%)" in report("apply", model, "-T -", stdin=b"mortgage,children,region,income\nno,1,town,9\n")
    assert "no attribute 'income'" in refusal("apply", model, "-T -", stdin=b"mortgage,children,region\nno,1,town\n")


def test_a_model_whose_figures_are_impossible_is_refused(tmp_path):
    model = wekaclust.parse("GaussianMixture -N 2").fit(training_data("numeric")[0])
    model.parameters()["covariances"][0] *= -1
    wekaclust.save_model(model, tmp_path / "m")
    assert "cut short or damaged" in refusal("apply", tmp_path / "m", "-T", IRIS)


@pytest.mark.parametrize("parent", [2, 2**40, -1])
def test_a_cobweb_model_that_is_no_tree_is_refused(tmp_path, parent):
    model = wekaclust.parse("Cobweb").fit(training_data("mixed")[0])
    model.tree.parents[2] = parent
    wekaclust.save_model(model, tmp_path / "m")
    assert "make no tree" in refusal("apply", tmp_path / "m", "-T", IRIS)


def test_a_cobweb_model_of_a_false_width_is_refused(tmp_path):
    model = wekaclust.parse("Cobweb").fit(training_data("mixed")[0])
    wekaclust.save_model(replace(model, attributes=model.attributes[1:]), tmp_path / "m")
    assert "does not fit the rest" in refusal("apply", tmp_path / "m", "-T", IRIS)


def rewritten(content, change):
    source, packed = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, change(name, source.read(name)))
    return packed.getvalue()


def replacing(old, new):
    return lambda content: rewritten(content, lambda _, member: member.replace(old, new))


def saved_array(array):
    np.save(buffer := io.BytesIO(), array, allow_pickle=True)
    return lambda content: rewritten(
        content, lambda name, member: member if name.endswith("json") else buffer.getvalue()
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: content[:-30], "cut short or damaged"),
        (lambda content: content[:900] + b"!" + content[901:], "cut short or damaged"),
        (lambda _: b"", "not a wekaclust model"),
        (lambda _: b"\xac\xed\x00\x05sr", "a Java model"),
        (replacing(b"wekaclust model", b"other"), "not a wekaclust model"),
        (replacing(b'"version": %d' % VERSION, b'"version": 99'), "has model format 99"),
        (replacing(b'"tag": "space"', b'"tag": "os.system"'), "no part of a model"),
        (replacing(b'"euclidean"', b'"other"'), "cut short or damaged"),
        (replacing(b'"-N": "2"', b'"-N": "0"'), "-N must be"),
        (replacing(b'"cluster_count": 2', b'"cluster_count": 3'), "does not fit the rest"),
        (replacing(b'"cluster_count": 2', b'"cluster_count": "2"'), "wrong type"),
        (saved_array(np.array([print], dtype=object)), "cut short or damaged"),
        (saved_array(np.array([99])), "cut short or damaged"),
    ],
)
def test_a_bad_file_gets_a_clear_error(damage, message, tmp_path):
    report("SimpleKMeans -t", IRIS, "--save-model", model := tmp_path / "m.model")
    model.write_bytes(damage(model.read_bytes()))
    assert message in refusal("apply", model, "-T", IRIS)
