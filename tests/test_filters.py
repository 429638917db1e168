import numpy as np
import pytest

import wekaclust
from tests.support import CUSTOMERS, DIFFERS, IRIS, arff_text, cli, dataset, refusal, report
from wekaclust.data.arff.writer import row_texts
from wekaclust.data.matching import match_by_name
from wekaclust.data.sparse import SparseRows
from wekaclust.errors import WekaclustError
from wekaclust.scheme import registry
from wekaclust.scheme.base import parse_scheme

TEXTS = ("3,'Hi W0rld, hi',b;1,'foo Hi',a,{2};0,?,a;4,'zz foo',?", "x numeric", "s string", "c {a,b}")


def fit(spec, data, class_column=None):
    return parse_scheme(spec, "filter").fit(data, class_column)


@pytest.mark.parametrize("name", registry.SCHEMES[registry.FILTER])
def test_later_rows_are_filtered_as_the_training_rows_were(name):
    data = wekaclust.read(CUSTOMERS)
    before = data.values.copy()
    transform, rows = fit(name, data)
    later = transform.apply(data.take([5, 3]))
    assert later.attributes == rows.attributes
    assert np.allclose(later.values, rows.values[[5, 3]], rtol=1e-12, equal_nan=True)
    assert np.array_equal(data.values, before, equal_nan=True)
    assert len(transform.apply(data.take([]))) == 0


def test_a_filter_learns_from_the_training_rows_only():
    transform, _ = fit("Normalize", dataset("0;10"))
    assert transform.apply(dataset("5;20")).values.ravel().tolist() == [0.5, 2]


def test_the_class_is_left_alone_unless_asked():
    data = dataset("1,10;3,30", "x numeric", "y numeric")
    assert row_texts(fit("Center", data, 1).rows) == ["-1,10", "1,30"]
    assert row_texts(fit("Center -unset-class-temporarily", data, 1).rows) == ["-1,-10", "1,10"]
    assert row_texts(fit('MultiFilter -F "Remove -V -R 2" -F Center', data, 1).rows) == ["10", "30"]


def test_a_scaled_date_becomes_a_number(caplog):
    rows = fit("Normalize", dataset("2020;2024", "d date yyyy")).rows
    assert row_texts(rows) == ["0", "1"]
    assert DIFFERS in caplog.text


def test_duplicates_are_dropped_from_training_only():
    data = dataset("1,{2};?;1;?;0;-0;7")
    assert row_texts(fit("RemoveDuplicates", data).rows) == ["1,{2}", "?", "0", "7"]
    model = wekaclust.parse("FilteredClusterer -F RemoveDuplicates").fit(data)
    assert (len(model.inner.labels), len(model.labels)) == (4, 7)


def test_a_new_label_has_no_indicator():
    train = dataset("a,p;b,q", "c {a,b}", "d {p,q,r}")
    later = match_by_name(dataset("z,z", "c {z}", "d {z}"), train.attributes)
    assert row_texts(fit("NominalToBinary", train).transform.apply(later)) == ["0,0,0,0"]


def test_labels_from_values():
    transform, rows = fit("StringToNominal", dataset("b;a;?;b", "s string").take([1, 2, 3]))
    assert rows.attributes[0].labels == ("a", "b")
    assert row_texts(transform.apply(dataset("new;b", "s string"))) == ["?", "b"]
    assert fit("NumericToNominal", dataset("2;1.0000001;-0;1;0")).rows.attributes[0].labels == ("0", "1", "2")


def test_discretize_spaces_its_cuts_for_the_bins_that_it_chose(caplog):
    (_, _, cuts), *_ = fit("Discretize -O -R 3", wekaclust.read(IRIS)).transform.replaced
    assert len(cuts) == 6
    assert np.diff([1.0, *cuts, 6.9]) == pytest.approx(5.9 / 7)
    assert DIFFERS in caplog.text


def test_discretize_makes_binary_attributes_without_a_class():
    rows = fit("Discretize -D -Y -B 3", dataset("0;1;2;3")).rows
    assert (rows.names, rows.values.tolist()) == (["x_1", "x_2"], [[0, 0], [0, 0], [1, 0], [1, 1]])


def test_equal_frequency(both_forms):
    assert fit("Discretize -F -B 3", dataset("1;2;3;4;5;6;7;7;7")).rows.attributes[0].labels == (
        "'(-inf-3.5]'",
        "'(3.5-6.5]'",
        "'(6.5-inf)'",
    )


def test_principal_components_are_wekas_up_to_a_fixed_sign():
    rows = fit("PrincipalComponents -C -A 2", wekaclust.read(IRIS.with_name("weather.numeric.arff")), 4).rows
    assert rows.names == ["0.956humidity+0.294temperature...", "0.954temperature-0.294humidity...", "play"]
    assert row_texts(rows)[0] == "6.580626,9.95204,no"
    assert rows.relation.startswith("weather_principal components-weka.filters")


def test_principal_components_are_uncorrelated_and_cover_the_variance():
    values = fit("PrincipalComponents -R 1", wekaclust.read(IRIS).without([4])).rows.values
    covariance = np.cov(values.T)
    assert covariance == pytest.approx(np.diag(np.sort(covariance.diagonal())[::-1]))
    assert covariance.trace() == pytest.approx(4)


@pytest.mark.parametrize(
    ("options", "class_column", "words", "first_row"),
    [
        ("", None, "Hi|W0rld|foo|hi|zz", "{0 3,1 b,2 1,3 1,5 1}"),
        ("-I", 2, "Hi|foo|W0rld|hi", "{0 3,1 b,2 0.405465,4 1.098612,5 1.098612}"),
        ("-L -C -W 2", None, "foo|hi", "{0 3,1 b,3 2}"),
        ("-prune-rate 25 -M 2", None, "", "{0 3,1 b}"),
        ("-tokenizer AlphabeticTokenizer", None, "Hi|W|foo|hi|rld|zz", "{0 3,1 b,2 1,3 1,5 1,6 1}"),
        (
            "-tokenizer NGramTokenizer -C -T -I -L -O -N 1",
            2,
            "foo|foo hi|hi|hi w0rld|hi w0rld hi|w0rld|w0rld hi|zz|zz foo",
            "{0 3,1 b,4 0.431498,5 0.544489,6 0.544489,7 0.544489,8 0.544489}",
        ),
    ],
)
def test_word_vectors_are_wekas(options, class_column, words, first_row):
    rows = fit(f"StringToWordVector {options}", dataset(*TEXTS), class_column).rows
    assert ("|".join(rows.names[2:]), row_texts(rows)[0]) == (words, first_row)
    assert isinstance(rows.cells, SparseRows)


def test_stop_words_and_the_dictionary_file(tmp_path):
    stop = tmp_path / "stop.txt"
    stop.write_text("# mine\n hi \n")
    words = [
        "StringToWordVector",
        "-stopwords-handler",
        f"WordsFromFile -stopwords {stop}",
        "-dictionary",
        tmp_path / "d",
    ]
    assert fit(list(map(str, words)), dataset(*TEXTS)).rows.names[2:] == ["W0rld", "foo", "zz"]
    assert (tmp_path / "d").read_text() == "@@@numDocs=4@@@\nW0rld,1\nfoo,2\nzz,1\n"


def test_a_word_that_is_an_attribute_gets_a_free_name(caplog):
    assert fit("StringToWordVector", dataset("1,'x y'", "x numeric", "s string")).rows.names == ["x", "x_2", "y"]
    assert DIFFERS in caplog.text


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("RemoveType -T bogus", "one of nominal, numeric"),
        ("Remove -R 9", "positions from 1 to 3"),
        ("Remove -V -R 1,1", "twice"),
        ("Discretize -O -F", "cannot go with -F"),
        ("Discretize -precision 0", "Raise -precision"),
        ("PrincipalComponents", "--ignore s"),
        ("StringToWordVector -W 0", "at least 1"),
        ("StringToWordVector -stemmer weka.core.stemmers.LovinsStemmer", "no stemmer called"),
    ],
)
def test_refusals(spec, message):
    with pytest.raises(WekaclustError) as refused:
        fit(spec, dataset(*TEXTS))
    assert message in str(refused.value)


def test_wrapped_options_follow_two_dashes():
    expected = report("FilteredClusterer -F Normalize -W FarthestFirst -t", IRIS, "-- -N 3")
    assert report("FilteredClusterer -W 'FarthestFirst -N 3' -F normalize -- -t", IRIS) == expected
    assert "Put -- before" in refusal("FilteredClusterer -W EM -N 3 -t", IRIS)
    assert "nested at most" in refusal("FilteredClusterer", "-W FilteredClusterer -- " * 50, "-t", IRIS)


def test_text_is_clustered_through_a_filter():
    text = arff_text("'red apple';'green apple';'fast car';'red car'", "s string")
    outcome = cli("FilteredClusterer -F StringToWordVector -t - --split 75", stdin=text)
    assert "StringToWordVector -R 1 -W 1000" in outcome.out
    assert outcome.out.endswith("1 (100%)\n\n")


def test_the_density_wrapper_refuses_what_it_cannot_fit():
    assert "at least 2 rows" in refusal("MakeDensityBasedClusterer -t -", stdin=arff_text("1"))
    assert "left 3 unclustered" in refusal("MakeDensityBasedClusterer -W DBSCAN -t -", stdin=arff_text("1;2;9"))


def test_both_zeros_get_one_label():
    outcome = cli("java NumericToNominal", stdin=arff_text("-0.0;1;0"))
    assert outcome.out.endswith("{0,1}\n\n@data\n\n0\n1\n0\n")
    assert DIFFERS in outcome.err


@pytest.mark.parametrize("saved", [False, True])
def test_long_numbers_stay_apart_as_labels_whether_or_not_rows_are_saved(saved, tmp_path):
    content = "id\n" + "".join(f"{2**60 + number % 2}\n" for number in range(6))
    options = ["--save", tmp_path / "out.csv"] if saved else []
    outcome = cli("FilteredClusterer -F NumericToNominal -t -", *options, stdin=content.encode())
    assert str(2**60 + 1) in outcome.out
