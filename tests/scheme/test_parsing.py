import random

import pytest

import wekaclust
from wekaclust.clusterers.kmeans.scheme import SimpleKMeans
from wekaclust.errors import OptionError
from wekaclust.geometry.distances import ManhattanDistance
from wekaclust.scheme.base import parse_scheme
from wekaclust.scheme.words import join_words, split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r'-A "x -R \"a b\"" c', ["-A", 'x -R "a b"', "c"]),
        ("-A 'a b'", ["-A", "'a", "b'"]),
        ('a"b c"d', ['a"b', 'c"d']),
        ('"a"b "" c', ["a", "b", "", "c"]),
    ],
)
def test_words_split_as_in_weka(text, words):
    assert split_words(text) == words


def test_words_survive_joining_and_splitting():
    draw = random.Random(1)
    for _ in range(2000):
        words = ["".join(draw.choices("ab \"'\\%\t\ntn-é", k=draw.randint(1, 6))) for _ in range(draw.randint(1, 4))]
        assert split_words(join_words(words)) == words


@pytest.mark.parametrize(
    "scheme",
    [
        'SimpleKMeans -N 3 -A "ManhattanDistance -D"',
        'weka.clusterers.SimpleKMeans -A "weka.core.ManhattanDistance -D -R first-last" -N +3',
        ["simplekmeans", "-N", "3", "-A", "manhattandistance -D", "-S", ""],
        [".SimpleKMeans -N 3", "-A", "core.ManhattanDistance -D"],
    ],
)
def test_spellings_of_one_scheme(scheme):
    assert wekaclust.parse(scheme) == SimpleKMeans(clusters=3, distance=ManhattanDistance(raw=True))


def test_the_scheme_line_has_wekas_order_and_defaults():
    assert str(parse_scheme("MinkowskiDistance -V -R 1,,3-last -P 1e-4", "distance")) == (
        "weka.core.MinkowskiDistance -P 1.0E-4 -R 1,3-last -V"
    )
    assert " -N -1 " in str(wekaclust.parse("EM -N -3"))
    assert " -V " not in str(wekaclust.parse("EM -V"))
    assert " -V " in str(wekaclust.parse("EM -output-debug-info"))


@pytest.mark.parametrize(
    ("scheme", "message"),
    [
        ("SimpleKMean", "Did you mean SimpleKMeans?"),
        ("EuclideanDistance", "is a distance, but a clusterer is needed"),
        ("SimpleKMeans -A Distance", "could be EuclideanDistance or"),
        ("SimpleKMeans -A Manhattan", "Did you mean ManhattanDistance?"),
        ("SimpleKMeans -A ChebyshevDistance", "must be EuclideanDistance or ManhattanDistance"),
        ("SimpleKMeans -A EuclideanDistance -D", "Quote the two together"),
        ('SimpleKMeans -A "EuclideanDistance', "not closed"),
        ("SimpleKMeans -n 3", "Did you mean -N?"),
        ("SimpleKMeans -N3", "Did you mean -N 3?"),
        ("SimpleKMeans -inti 1", "Did you mean -init?"),
        ("SimpleKMeans -N 2 -N 3", "-N is given twice"),
        ("SimpleKMeans -N", "-N needs a value"),
        ("SimpleKMeans -N -V", "-N needs a value"),
        ("SimpleKMeans -N 2.0", "-N must be a whole number of at least 1, not '2.0'"),
        ("SimpleKMeans -N 0", "-N must be a whole number of at least 1"),
        ("SimpleKMeans -init 4", "from 0 to 3"),
        ("SimpleKMeans -S 2147483648", "32 bits"),
        ("SimpleKMeans -t2 NaN", "-t2 must be a number"),
        ("SimpleKMeans -- -N 3", "not one of its options"),
        ('SimpleKMeans -A "MinkowskiDistance -P 0"', "above 0"),
        ("EM -N 0", "-N must be at least 1"),
        ("EM -X 1", "-X must be"),
        ("EM -K 0", "-K must be"),
        ("Canopy -N 0", "-N must be at least 1"),
        ("Canopy -periodic-pruning 0", "at least 1"),
        ("FarthestFirst -N 0", "at least 1"),
        (" ", "no clusterer is named"),
    ],
)
def test_refusals(scheme, message):
    with pytest.raises(OptionError) as refused:
        wekaclust.parse(scheme)
    assert message in str(refused.value)


def test_python_callers_get_the_same_checks():
    with pytest.raises(OptionError, match="-N must be a whole number"):
        SimpleKMeans(clusters=2.5)
