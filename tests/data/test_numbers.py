"""Numbers as people write them, and the one decision that a job makes on their decimal mark."""

import random

import pytest

import wekaclust
from tests.data.tables import column, csv_rows, csv_text, outcome_of, parsed, written
from tests.support import cli, refusal, report


def cells(*texts, separator=","):
    return csv_text([["x", "name"], *([text, f"n{row}"] for row, text in enumerate(texts))], separator)


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["$1,200", "$950", "-$2,000"], [1200, 950, -2000]),
        (["$1,200.50", "$-3.25", "($4.00)", " $ -  ", "7"], [1200.5, -3.25, -4, 0, 7]),
        (["1.200,50 €", "3,5 €", "EUR 7"], [1200.5, 3.5, 7]),
        (["R$ 1.200,50", "R$ 0,75"], [1200.5, 0.75]),
        (["85%", "7.5 %", "-3%", "0"], [85, 7.5, -3, 0]),
        (["12'345.50", "1’000", "CHF 9"], [12345.5, 1000, 9]),
        (["1,23,456.50", "₹12,34,567", "40"], [123456.5, 1234567, 40]),
        (["(15.00)", "2.5", "3.50-"], [-15, 2.5, -3.5]),
        (["12 kg", "7.5kg", "3"], [12, 7.5, 3]),
        (["1 year", "30 years"], [1, 30]),
        (["-3 °C", "21.5°C"], [-3, 21.5]),
        (["1\u202f234,5", "12 345"], [1234.5, 12345]),
    ],
)
def test_numbers_are_read_as_shown(texts, values):
    assert column(cells(*texts)) == values


@pytest.mark.parametrize(
    "texts",
    [
        ["2 door", "4 door"],
        ["1960s", "1980s"],
        ["4K", "8K"],
        ["(1)", "(2)"],
        ["5%", ">10%", "5%"],
        ["USD12", "USD13"],
        ["192.168.100.101", "10.0.0.1"],
    ],
)
def test_labels_with_digits_stay_labels(texts):
    assert parsed(cells(*texts)).attributes[0].labels == tuple(dict.fromkeys(texts))


@pytest.mark.parametrize("texts", [["$5", "€6"], ["12 kg", "500 g"], ["85%", "0.9"]])
def test_mixed_units_are_refused(texts):
    message = outcome_of(cells(*texts))
    assert "line 3: column 'x' is in " in message
    assert "--nominal x" in message
    assert parsed(cells(*texts), ignored=["x"]).attributes[0].labels == tuple(texts)


def test_a_model_keeps_the_unit(tmp_path):
    report("SimpleKMeans --ignore name -t - --save-model", model := tmp_path / "m", stdin=b"x,name\n$5,a\n$90,b\n")
    assert "is in $, but '€6' is not" in refusal("apply", model, "-T -", stdin="x\n€6\n".encode())
    assert "(100%)" in report("apply", model, "-T -", stdin=b"x\n6\n")


def test_wekas_converters_keep_wekas_types(tmp_path):
    path = written(tmp_path / "t.csv", cells("$5", "$6"))
    assert "@attribute x {$5,$6}" in report("java CSVLoader", path)
    assert "5.5" in report("java FarthestFirst -N 1 -t", path) + report("java SimpleKMeans -N 1 -t", path)


@pytest.mark.parametrize("separator", ";\t|")
def test_a_dotted_number_is_in_doubt_unless_commas_separate(separator):
    text = cells("640", "2.300", "14.750", separator=separator)
    assert "line 3: 2.300 in column 'x' can be read in two ways. Add --decimal ." in outcome_of(text)
    assert column(text, decimal_mark=",") == [640, 2300, 14750]
    assert column(text, decimal_mark=".") == column(cells("640", "2.300", "14.750")) == [640, 2.3, 14.75]


@pytest.mark.parametrize(
    ("other", "value"), [("0,5", 2300), ("0.5", 2.3), ("03.2021", None), ("10.100.200.201", None), ("7", None)]
)
def test_another_column_shows_the_mark_unless_it_holds_codes(other, value):
    found = outcome_of(f"x;y\n2.300;{other}\n4;{other}\n")
    assert "two ways" in found if value is None else found[1][0][0] == value


TRAINING = "sales;rate\n2.100;0,25\n2.200;0,5\n31.000;0,25\n32.000;0,5\n"


def cluster_of(output):
    return csv_rows(output)[1][-1]


@pytest.mark.parametrize(("new", "like_row"), [("31.500;1", 3), ("31.500;0.5", 1)])
def test_a_new_file_takes_the_jobs_mark_unless_it_shows_its_own(new, like_row, tmp_path):
    train, model = written(tmp_path / "train.csv", TRAINING), tmp_path / "m"
    scheme = "SimpleKMeans -A 'EuclideanDistance -R 1' -t"
    expected = csv_rows(report(scheme, train, "--save - --save-model", model))[like_row][-1]
    test = written(tmp_path / "test.csv", f"sales;rate\n{new}\n")
    assert cluster_of(report(scheme, train, "-T", test, "--save -")) == expected
    assert cluster_of(report("apply", model, "-T", test, "--save -")) == expected


def test_the_test_file_may_settle_the_training_files_mark(tmp_path):
    train = written(tmp_path / "train.csv", "sales;rate\n2.100;1\n31.000;2\n")
    assert "16550" in report("SimpleKMeans -N 1 -t", train, "-T -", stdin=b"sales;rate\n2.100;0,5\n")


def test_a_folder_is_one_table(tmp_path):
    written(tmp_path / "a.csv", "x;y;z\n2.100;NA;\n")
    written(tmp_path / "b.csv", "x;y;z\n0,5;u;red\nNA;v;blue\n")
    data = wekaclust.read(tmp_path)
    assert data.values[:2, 0].tolist() == [2100, 0.5]
    assert [each.labels for each in data.attributes] == [(), ("u", "v"), ("red", "blue")]


def test_evidence_counts_however_late_it_comes():
    rows = "2.100;7\n" * 80_000
    assert column(f"x;y\n{rows}3;0,5\n")[0] == 2100
    assert column(f"x;y\n{rows}3,5;1\n")[0] == 2100


def spelled(value, decimals, mark, is_grouped):
    text = f"{value:{',' if is_grouped else ''}.{decimals}f}"
    return text.translate(str.maketrans(".,", ",.")) if mark == "," else text


def test_training_and_test_files_never_disagree_on_a_number(tmp_path):
    draw, read_both = random.Random(4), 0
    for _ in range(300):
        mark, separator, is_grouped = draw.choice(".,"), draw.choice(",;\t"), draw.random() < 0.6
        decimals = [draw.choice([0, 0, 2, 3]) for _ in range(2)]
        rows = [
            [spelled(draw.choice([0.5, 7.125, 640, 25_500, 1_250_000]), count, mark, is_grouped) for count in decimals]
            for _ in range(draw.randint(2, 4))
        ]
        train = written(tmp_path / "train.csv", csv_text([["a", "b"], *rows], separator))
        test = written(tmp_path / "test.csv", csv_text([["a", "b"], rows[0]], separator))
        try:
            data = wekaclust.read(train, all_rows=True)
        except wekaclust.DataError as refused:
            assert "--decimal" in str(refused)  # noqa: PT017
            continue
        wekaclust.save_model(wekaclust.run("FarthestFirst", data).model, tmp_path / "m")
        like = wekaclust.load_model(tmp_path / "m").attributes
        assert wekaclust.read(test, like=like).values.tolist() == data.values[:1].tolist()
        read_both += 1
    assert read_both > 200


def test_a_model_keeps_the_layout_and_the_missing_words(tmp_path):
    model = tmp_path / "m"
    options = "--separator : --no-header --missing - --save-model"
    report("SimpleKMeans -t -", options, model, stdin=b"1:a\n2:NA\nNA:b\n9:b\n-:a\n")
    outcome = cli("apply", model, "-T - --save -", stdin=b"-:NA\n8:b\n")
    assert [row[:2] for row in csv_rows(outcome.out)] == [["att1", "att2"], ["-", "NA"], ["8", "b"]]
    assert not outcome.err
    assert "Instances:    2" in report("apply", model, "-T -", stdin=outcome.out.encode())


def test_a_word_for_gaps_among_numbers_is_one_among_labels():
    assert parsed("mass,sex\n3,m\nNA,NA\n4,f\n5,null\n").attributes[1].labels == ("m", "f", "null")
    trained = parsed("mass,land\n3,NA\n4,ZA\n")
    assert column("mass,land\nNA,NA\n", 1, like=trained.attributes) == [0]


@pytest.mark.parametrize(
    ("trained", "new"),
    [(["2", "4"], "4.0"), (["2.0", "4.0"], "4"), (["false", "true"], "True"), (["F", "TRUE"], "true")],
)
def test_one_code_spelled_two_ways(trained, new, tmp_path):
    like = wekaclust.read(written(tmp_path / "t.csv", cells(*trained)), nominal="x").attributes
    assert column(cells(new), like=like) == [1]


@pytest.mark.parametrize(("trained", "new"), [(["1.1", "2"], "1.10"), (["7", "8"], "007")])
def test_codes_that_only_share_a_value_differ(trained, new, tmp_path):
    like = wekaclust.read(written(tmp_path / "t.csv", cells(*trained)), nominal="x").attributes
    assert column(cells(new), like=like) == [2]


@pytest.mark.parametrize(
    "scheme", ["ClassicKMeans -centres-file", "ClassicKMeans -N 2 -partition", "XMeans -L 2 -H 2 -N"]
)
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_schemes_own_files_are_read_with_the_jobs_options(scheme, encoding, tmp_path):
    data = written(tmp_path / "t.csv", "größe;y\n1.000;1\n1.100;1\n9.000;2\n9.100;2\n".encode("cp1252"))
    rows = "größe;y;cluster\n1.000;1;0\n9.000;2;1\n"
    output = report(
        scheme, written(tmp_path / "c.csv", rows.encode(encoding)), "--encoding cp1252 --decimal , -t", data
    )
    assert output.count("2 ( 50%)") == 2
