"""`wekaclust java` on random data and options, compared with Weka's own command line. Each case starts a JVM."""

import random
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.oracle import CASES, SEED, needs_oracle, weka
from tests.random_cases import random_filter, random_table, some
from tests.support import DIFFERS, cli

pytestmark = needs_oracle
CLUSTERERS, FILTERS = "weka.clusterers.", "weka.filters.unsupervised.attribute."


def clusterer(draw, train, test):
    name, *words = draw.choice(
        [
            ["SimpleKMeans", "-N", "3"],
            ["EM", "-N", "2", "-K", "2"],
            [
                "Canopy",
                *some(draw, ("-t2", 0.3, 0.8), ("-N", 2, 6), ("-periodic-pruning", 9), ("-force-batch-training",)),
            ],
            ["Canopy", *some(draw, ("-t2", 0.1, 0.5), ("-max-candidates", 4))],
            ["Cobweb", *some(draw, ("-A", 0.2))],
            ["MakeDensityBasedClusterer"],
            ["FilteredClusterer", "-F", f"{FILTERS}Standardize"],
        ]
    )
    modes = [[], ["-T", test], ["-c", "last"], ["-p", "0"], ["-p", "last,1", "-T", test]]
    modes += [["-x", "3", "-s", "5"]] * 2 * (name in ("EM", "MakeDensityBasedClusterer"))
    return [CLUSTERERS + name, "-t", train, *draw.choice(modes), *words]


def filter_command(draw, train, test):
    adding = [f"{FILTERS}AddCluster", "-W", f"{CLUSTERERS}SimpleKMeans -N 3", *some(draw, ("-I", "last"))]
    membership = [f"{FILTERS}ClusterMembership", "-W", f"{CLUSTERERS}EM", "--", "-N", "2", "-K", "2"]
    name, *words = draw.choice([adding, membership, *(random_filter(draw) for _ in range(5))])
    return [name, "-i", train, *some(draw, ("-c", "last"), ("-decimal", 2, 9)), *words]


def converter(draw, train, test):
    csv_saver = ["CSVSaver", *some(draw, ("-F", ";", "\\t"), ("-M", "NA"), ("-N",))]
    name, *words = draw.choice([csv_saver, ["ArffSaver"]])
    return [f"weka.core.converters.{name}", "-i", train, *some(draw, ("-decimal", 1)), *words]


@pytest.mark.parametrize(("command", "share"), [(clusterer, 4), (filter_command, 4), (converter, 20)])
def test_commands(command, share, tmp_path):
    draw, cases = random.Random(f"{SEED} {command.__name__}"), []
    for number in range(CASES // share):
        table = random_table(draw, weights=command is filter_command, sparse=command is not clusterer)
        train, test = table.write(tmp_path / f"{number}.arff"), table.write(tmp_path / f"{number}t.arff", slice(3, 12))
        cases.append(["java", *map(str, command(draw, train, test))])
    outcomes = [(case, outcome) for case in cases if DIFFERS not in (outcome := cli(case)).err]
    with ThreadPoolExecutor(2) as pool:
        expected = [each.decode() for each in pool.map(weka, (case for case, _ in outcomes))]
    compared = [(case, ours.out, theirs) for (case, ours), theirs in zip(outcomes, expected, strict=True) if theirs]
    assert [shlex.join(case) for case, ours, theirs in compared if ours != theirs] == []
    assert len(compared) >= len(cases) / 2
