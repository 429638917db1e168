import io
import json
import zipfile

import numpy as np
import pytest

import wekaclust
from tests.saved_models import FOLDER, SCHEMES, training_data
from tests.support import CUSTOMERS, IRIS, refusal, report
from wekaclust.model_file.archive import VERSION
from wekaclust.scheme import registry


def test_the_cases_cover_every_clusterer_and_filter():
    lines = " ".join(str(wekaclust.parse(scheme)) for scheme in SCHEMES.values())
    wanted = (*registry.SCHEMES[registry.CLUSTERER], *registry.SCHEMES[registry.FILTER])
    assert [name for name in wanted if f"{name} " not in lines] == []
    assert (FOLDER / f"format-{VERSION}.zip").exists()


@pytest.mark.parametrize("name", SCHEMES)
def test_a_saved_model_assigns_and_describes_alike(name, tmp_path):
    train, test = training_data(name)
    model = wekaclust.parse(SCHEMES[name]).fit(train)
    wekaclust.save_model(model, tmp_path / "m")
    loaded = wekaclust.load_model(tmp_path / "m")
    assert (loaded.describe(), loaded.scheme, loaded.graph()) == (model.describe(), model.scheme, model.graph())
    assert np.array_equal(loaded.assign(test), model.assign(test))


@pytest.mark.parametrize("collection", sorted(FOLDER.glob("format-*.zip")), ids=lambda path: path.stem)
def test_stored_models_still_load_and_assign_alike(collection, tmp_path):
    with zipfile.ZipFile(collection) as archive:
        archive.extractall(tmp_path)
    for name, (text, labels) in json.loads((tmp_path / "expected.json").read_bytes()).items():
        model = wekaclust.load_model(tmp_path / f"{name}.model")
        assert (model.describe(), model.assign(training_data(name)[1]).tolist()) == (text, labels)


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
    model.layout.starts[-1] = 2**29
    wekaclust.save_model(model, tmp_path / "m")
    assert "do not fit its attributes" in refusal("apply", tmp_path / "m", "-T", IRIS)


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
        (replacing(b"distance.space.Space", b"cli.app.execute"), "no part of a model"),
        (replacing(b"distance.space.Space", b"data.source.os"), "no part of a model"),
        (replacing(b'"cluster_count": 2', b'"cluster_count": "2"'), "wrong type"),
        (saved_array(np.array([print], dtype=object)), "cut short or damaged"),
        (saved_array(np.array([99])), "cut short or damaged"),
    ],
)
def test_a_bad_file_gets_a_clear_error(damage, message, tmp_path):
    report("SimpleKMeans -t", IRIS, "--save-model", model := tmp_path / "m.model")
    model.write_bytes(damage(model.read_bytes()))
    assert message in refusal("apply", model, "-T", IRIS)
