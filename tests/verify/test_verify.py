"""`verify` on our own recordings of Weka, damaged in every way that pastes are."""

import json
import re
import textwrap
import time

import pytest

from tests.support import CUSTOMERS, FIXTURES, IRIS, WEATHER, arff_text, cli, recorded_cases, refusal
from wekaclust.cli import verify as verify_command
from wekaclust.scheme.base import parse_scheme
from wekaclust.verify.comparison import compare
from wekaclust.verify.paste import read_pastes
from wekaclust.verify.relation import parse_step

CASES = recorded_cases()
EXPLORER = [name for name, words in CASES.items() if words[0] == "run"]
ATTRIBUTE = "weka.filters.unsupervised.attribute."


def recorded(name):
    return (FIXTURES / "recorded" / f"{name}.txt").read_text("utf-8")


KMEANS = recorded("kmeans-classes")
MODEL = KMEANS[KMEANS.index("kMeans\n") : KMEANS.index("Time taken")]
THREE_MEANS = ["--scheme", "SimpleKMeans -N 3"]


def files_of(name):
    words = CASES[name]
    return [word for flag in ("-t", "-T") if flag in words for word in (flag, FIXTURES / words[words.index(flag) + 1])]


def verified(text, *arguments, status=0):
    """The JSON of the first run."""
    outcome = cli("verify - --json", *(arguments or ["-t", IRIS]), stdin=text.encode())
    assert outcome.status == status, outcome
    return json.loads(outcome.out)["runs"][0]


def different(text, *arguments):
    return verified(text, *arguments, status=1)


def replaced(text, *changes):
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def each_line(change):
    return lambda text: "".join(f"{change(number, line)}\n" for number, line in enumerate(text.splitlines(), 1))


def as_rtf(text):
    escaped = re.sub(r"[\\{}]", r"\\\g<0>", text).replace("\t", "\\tab ").replace("\n", "\\par\n")
    return f"{{\\rtf1\\ansi{{\\fonttbl{{\\f0 Courier;}}}}\\f0\\fs20 {escaped}}}"


DAMAGE = {
    "none": lambda text: text,
    "collapsed": each_line(lambda _, line: " ".join(line.split())),
    "no blank lines": lambda text: re.sub(r"\n+", "\n", text),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "one line": lambda text: " ".join(text.split()) + "\n",
    "wrapped at words": each_line(lambda _, line: textwrap.fill(line, 72, break_long_words=False)),
    "wrapped anywhere": each_line(lambda _, line: "\n".join(re.findall(".{1,80}", line))),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "hard spaces": lambda text: text.replace(" ", "\xa0"),
    "knitr": each_line(lambda _, line: f"#> {line}"),
    "mail": lambda text: "Hello, 2 questions:\n" + each_line(lambda _, line: f"> > {line}".rstrip())(text) + "Bye\n",
    "line numbers": each_line(lambda number, line: f"{number:>4}  {line}"),
    "log": each_line(lambda number, line: f"12:00:{number % 60:02} [INFO] {line}"),
    "RTF": as_rtf,
    "prose": lambda text: f"Homework 3\nI chose k = 3.\n```\n{text}```\nThat is all for part 1.\n",
    "times": lambda text: re.sub(r": [\d.]+ seconds", ": 12.5 seconds", text),
}


@pytest.mark.parametrize("name", EXPLORER)
def test_every_recording_verifies_to_the_byte(name):
    verified(recorded(name), files_of(name), "--exact")


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["kmeans-plus-plus", "kmeans-farthest", "em-choose", "filtered-remove"])
def test_damage_loses_no_figure(name, damage):
    run = verified(DAMAGE[damage](recorded(name)), files_of(name))
    assert run["figures"] == run["figures_in_report"] > 0


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("change", [("826762", "826763"), ("5.8885", "5.8886"), ("11.3333", "11.3334")])
def test_damage_hides_no_change(damage, change):
    assert different(DAMAGE[damage](replaced(KMEANS, *change)))["differences"]


@pytest.mark.parametrize("name", ["kmeans-classes", "kmeans-plus-plus", "em-textbook", "canopy-default"])
def test_every_digit_counts(name):
    text = recorded(name)
    for line in re.compile(r"^(?!Time taken).*", re.MULTILINE).finditer(text, text.index("Instances:")):
        for digit in re.compile(r"\d").finditer(text, *line.span()):
            (paste,) = read_pastes(f"{text[: digit.start()]}{(int(digit[0]) + 1) % 10}{text[digit.end() :]}")
            assert len(compare(paste, text, 0).differences) == 1, line[0]


@pytest.mark.parametrize(
    "change",
    [
        ("sunny      sunny   overcast", "sunny      rainy   overcast"),
        ("1       5 ( 36%)\n", "1       5 ( 36%)\n2       1 (  7%)\n"),
        ("1       5 ( 36%)\n", "1       5 ( 36%)\nLog likelihood: -3.1\n"),
        ("75.8889       69.4", "75.8889"),
        ("75.8889       69.4", "75.8889       69.4 70"),
        ("75.8889       69.4", "69.4       75.8889"),
        ("75.8889", "-75.8889"),
        ("iterations: 3", "iterations: 30"),
    ],
)
def test_labels_and_added_or_lost_figures_count(change):
    assert len(different(replaced(recorded("kmeans-textbook"), *change), "-t", WEATHER)["differences"]) == 1


def test_a_paste_may_be_cut_anywhere():
    for end in range(KMEANS.index("kMeans\n"), len(KMEANS)):
        (paste,) = read_pastes(KMEANS[:end])
        assert not compare(paste, KMEANS, 0).differences, KMEANS[:end][-40:]
    run = verified(KMEANS[: KMEANS.index("5.8885") + 4])
    assert run["ends_mid_line"]
    assert run["figures"] < run["figures_in_report"]


def test_parts_of_a_report():
    assert verified(MODEL, "-t", IRIS, THREE_MEANS, "--ignore class")["compared"] == ["model"]
    evaluation = KMEANS[KMEANS.index("Clustered Instances") :]
    run = verified(evaluation, "-t", IRIS, THREE_MEANS)
    assert (run["compared"], run["figures"]) == (["evaluation"], 26)
    assert "--ignore" in different(MODEL, "-t", IRIS, THREE_MEANS)["causes"][0]
    assert "--scheme" in refusal("verify - -t", IRIS, stdin=MODEL.encode())


def test_options_supply_the_test_mode():
    text = recorded("farthest-first")
    text = text[text.index("FarthestFirst\n") :]
    options = ["--scheme", "FarthestFirst -N 3", "--ignore", "segment"]
    verified(text, "-t", CUSTOMERS, options, "--split 66")
    assert "--split" in refusal("verify - -t", CUSTOMERS, options, stdin=text.encode())
    assert "-T" in refusal("verify - -t", CUSTOMERS, stdin=recorded("kmeans-farthest").encode())


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("java-classes", "--scheme 'SimpleKMeans -N 4'"),
        ("java-folds", "--scheme 'EM -N 2' --fold-seed 5"),
        ("java-test", "--scheme MakeDensityBasedClusterer"),
        ("java-incremental", "--scheme 'Canopy -t2 0.9'"),
    ],
)
def test_the_command_line_layout(name, options):
    run = verified(recorded(name), files_of(name), options, "--exact")
    assert run["figures"] == run["figures_in_report"]
    outcome = cli("verify -", files_of(name), options, stdin=2 * recorded(name).encode())
    assert outcome.out.endswith("2 runs: 2 verified, 0 different.\n")


def test_a_model_that_was_trained_row_by_row():
    verified(
        recorded("java-incremental").partition("=== Clustering stats")[0], "--scheme 'Canopy -t2 0.9' -t", CUSTOMERS
    )


def in_layout_of_3_6(text):
    text = re.sub(r"Scheme: .*", "Scheme:weka.clusterers.SimpleKMeans -N 3 -I 500 -S 10", text)
    text = re.sub(r"(?s)\nInitial starting.*?(?=Missing)", "", re.sub(r"\((\d+)\.0\)", r"(\1)", text))
    heading = ("Clustering model (full training set)", "Model and evaluation on training set")
    return replaced(text, "Final cluster", "Cluster", "Test mode:    ", "Test mode:", *heading)


def test_only_an_old_release_may_round_a_centroid_the_other_way():
    old = in_layout_of_3_6(KMEANS)
    assert verified(old)["within_old_rounding"] == 0
    assert verified(replaced(old, "5.8885", "5.8886"))["within_old_rounding"] == 1
    for change in [("5.8885", "5.8887"), ("(61)", "(62)"), ("11.3333", "11.3334"), ("826762", "826763")]:
        different(replaced(old, *change))


def test_the_oldest_layout():
    text = "Cluster centroids:\n\nCluster 1\n\tMean/Mode:  5.006  3.418  1.464  0.244\n"
    text += "\tStd Devs: 0.3525 0.381 0.1735 0.1072\n"
    options = ("-t", IRIS, THREE_MEANS, "--ignore class")
    assert verified(text, *options)["figures"] == 9
    assert "3.5" in different(replaced(text, "0.381", "0.391"), *options)["causes"][0]


def test_decimal_commas():
    verified(re.sub(r"(radius: \d)\.", r"\1,", recorded("canopy-default")))


@pytest.mark.parametrize(
    "filters",
    [
        ["Remove -V -R 1,3-last"],
        ["Remove -R 5", "Normalize -S 2 -T -1"],
        ["Discretize -F -B 3", "NominalToBinary -A"],
        ["AddCluster -W 'SimpleKMeans -N 4 -I 7' -I last"],
        ["ClusterMembership -I last -W EM -- -N 2 -K 1"],
        ["MultiFilter -F Standardize -F 'Remove -R 2'"],
    ],
    ids=lambda filters: filters[-1].split()[0],
)
def test_the_filters_of_the_relation_line(filters, tmp_path):
    steps = [IRIS]
    for each in filters:
        steps.append(tmp_path / f"{len(steps)}.arff")
        package = "weka.filters." if each.startswith("Multi") else ATTRIBUTE
        name, options = each.split(" ", 1)
        assert cli(f"java {package}{name} -decimal 330 -i", steps[-2], "-o", steps[-1], options).status == 0
    text = cli("SimpleKMeans -t", steps[-1]).out
    for done, path in enumerate(steps):
        run = verified(text, "-t", path)
        assert bool(run["filters_applied"]) == (done < len(filters))


def test_a_filter_may_have_spared_the_class(tmp_path):
    cli(f"java {ATTRIBUTE}NominalToBinary -c last -i", WEATHER, "-o", tmp_path / "binary.arff")
    verified(cli("SimpleKMeans -t", tmp_path / "binary.arff").out, "-t", WEATHER)


def test_a_file_that_does_not_record_its_filters():
    for step in (f"{ATTRIBUTE}Remove-R1", "weka.filters.unsupervised.instance.Resample-S1-Z50.0"):
        text = replaced(KMEANS, "Relation:     iris", f"Relation:     flowers-{step}")
        assert len(verified(text)["filters_assumed"]) == 1
    assert "'Resample'" in refusal("verify - -t", WEATHER, stdin=text.encode())


def test_options_with_nothing_between_them():
    scheme = parse_scheme("StringToWordVector -R 1,3-last -W 50 -L -T -tokenizer NGramTokenizer", "filter")
    assert str(parse_step(scheme.full_name + "".join(scheme.option_words()))) == str(scheme)


@pytest.mark.parametrize(
    "line",
    [
        "Scheme: weka.clusterers.XMeans -O made.arff",
        "Scheme: weka.clusterers.XMeans -N mine.arff",
        "Scheme: weka.clusterers.OPTICS -F",
        "Scheme: weka.clusterers.FilteredClusterer -W OPTICS -- -F",
        'Scheme: weka.clusterers.FilteredClusterer -F "StringToWordVector -dictionary made.txt"',
        f"Relation: iris-{ATTRIBUTE}AddCluster-serializedmine.model",
        f"Relation: iris-{ATTRIBUTE}AddCluster-Wweka.clusterers.OPTICS -F",
    ],
)
def test_a_paste_uses_no_files(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = re.sub(f"{line.split()[0]}.*", line, KMEANS).replace("Attributes:   5", "Attributes:   6")
    assert "may not use files" in refusal("verify - -t", IRIS, stdin=text.encode())
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("text", ["", "Dear Ann,\n", KMEANS.partition("Number of")[0], KMEANS.partition("Test")[0]])
def test_a_pass_on_nothing_is_an_error(text):
    assert "nothing to compare" in refusal("verify - -t", IRIS, THREE_MEANS, stdin=text.encode())


def test_the_text_of_a_difference(monkeypatch):
    text = replaced(KMEANS, "5.8885", "5.8985").encode()
    assert cli("verify - -t", IRIS, stdin=text).out.splitlines()[2:] == [
        "  Compared: 66 figures (run information, model, evaluation)",
        "      line 37 | sepallength 5.8433 5.8985 5.006 6.8462",
        "    wekaclust | sepallength 5.8433 5.8885 5.006 6.8462",
        "              |                    ^^^^^^",
        "  Likely cause: all other figures agree, so this one may have been mistyped or edited.",
    ]
    monkeypatch.setattr(verify_command, "is_terminal_output", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[1;31m5.8985\x1b[0m" in cli("verify - -t", IRIS, stdin=text).out


def test_damaged_rtf():
    for fault in ("\\uc ", "\\u99999999 "):
        assert "damaged RTF" in refusal("verify - -t", IRIS, stdin=(as_rtf(KMEANS)[:-1] + fault).encode())


def test_control_codes_are_not_passed_on():
    outcome = cli("verify - -t", IRIS, stdin=replaced(KMEANS, "5.8885", "5.8\x1b[2J").encode())
    assert outcome.status == 1
    assert "\x1b" not in outcome.out


def test_likely_causes(tmp_path):
    assert "150 instances where the file has 14" in different(KMEANS, "-t", WEATHER)["causes"][0]
    assert "last digits" in different(replaced(KMEANS, "826762", "8267605"))["causes"][0]
    old = replaced(recorded("em-textbook"), " -K 10", "", "-8.36599", "-8.4")
    assert "old release" in different(old, "-t", WEATHER)["causes"][0]
    path = tmp_path / "narrow.arff"
    path.write_bytes(arff_text("0;1e-8;3e-8"))
    text = replaced(cli("FarthestFirst -t", path).out, "67%", "100%")
    assert "differs from Weka" in different(text, "-t", path)["causes"][0]


def test_exact_and_tolerance():
    verified(DAMAGE["times"](KMEANS), "--exact -t", IRIS)
    for damage in ("collapsed", "CRLF", "no blank lines"):
        assert "spaces" in different(DAMAGE[damage](KMEANS), "--exact -t", IRIS)["causes"][0]
    near = replaced(KMEANS, "5.8885", "5.889")
    assert verified(near, "--tolerance 0.001 -t", IRIS)["within_tolerance"] == 1
    different(near, "--tolerance 0.00001 -t", IRIS)
    different(replaced(KMEANS, "61 ( 41%)", "62 ( 41%)"), "--tolerance 0.1 -t", IRIS)
    for options in ("--exact --tolerance 1", "--tolerance -1", "--tolerance nan", "-T -"):
        refusal("verify - -t", IRIS, options)


def test_many_transcripts_and_runs(tmp_path):
    good = tmp_path / "good.txt"
    good.write_text(KMEANS + recorded("canopy-default"), "utf-16")
    bad = tmp_path / "bad.txt"
    bad.write_text(replaced(KMEANS, "17.0", "16.0"))
    assert cli("verify", good, "-t", IRIS).status == 0
    outcome = cli("verify", good, bad, "-t", IRIS)
    assert outcome.status == 1
    assert "good.txt, run 2: verified" in outcome.out
    assert outcome.out.endswith("3 runs: 2 verified, 1 different.\n")
    outcome = cli("verify --json", tmp_path / "absent.txt", good, bad, "-t", IRIS)
    assert outcome.status == 2
    assert json.loads(outcome.out)["summary"] == {"verified": 2, "differs": 1, "error": 1}
    assert "absent.txt" in outcome.err
    refusal("verify", bad, "-t", IRIS, "--output", bad)


def test_time_grows_with_the_length_and_not_its_square():
    def seconds(count):
        ours = "".join(f"({row}.) {row % 7},2  -->  0\n" + "node 0 [9]\n" * (row % 2) for row in range(count))
        start = time.process_time()
        (paste,) = read_pastes(ours.replace("-->  0\nnode 0 [9]", "-->  1"))
        assert len(compare(paste, ours, 0).differences) == count // 2
        return time.process_time() - start

    assert seconds(16_000) < 24 * seconds(2_000)


@pytest.mark.parametrize(
    ("paste", "data"), [("cp1252", "utf-8"), ("utf-8", "cp1252"), ("cp1252", "cp1252"), ("utf-16", "cp1252")]
)
def test_a_paste_need_not_have_the_encoding_of_its_data(paste, data, tmp_path):
    file = tmp_path / "t.csv"
    file.write_text("größe,café,année\n1,thé,é\n2,thè,è\n9,€,é\n10,€,è\n", data)
    text = cli("SimpleKMeans --ignore année --encoding", data, "-t", file).out
    (tmp_path / "p.txt").write_text("“Mine” –\n" + text.replace("  ", " \xa0"), paste)
    outcome = cli("verify", tmp_path / "p.txt", "--encoding", data, "-t", file)
    assert outcome.status == 0, outcome


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_a_chinese_paste(encoding, tmp_path):
    file = tmp_path / "t.csv"
    file.write_text("年龄,地区\n1,郊区\n2,郊区\n9,市区\n", "gbk")
    (tmp_path / "p.txt").write_text(cli("SimpleKMeans --encoding gbk -t", file).out, encoding)
    assert cli("verify", tmp_path / "p.txt", "--encoding gbk -t", file).status == 0
