"""Every clusterer through every command, to show that none adds a cost of its own."""

import shlex

from benchmarks.datasets import FOLDER
from benchmarks.harness import WEKACLUST, Process, seconds_of

ROWS = 10_000
COMMANDS = ("run", "-T", "--split", "-c", "apply", "sweep of 2", "batch of 2", "plot")


def interface_row(subject):
    data, model, runs = subject.data(ROWS), FOLDER / "interfaces.model", FOLDER / "interfaces.txt"
    words = [word for word in shlex.split(subject.scheme) if word != "-force-batch-training"]
    line = [*words, "-t", data.file()]
    runs.write_text(2 * (shlex.join(map(str, line)) + "\n"))
    commands = [
        [*line, "--save-model", model],
        [*line, "-T", data.file()],
        [*line, "--split", 66],
        [*words, "-t", data.with_class(), "-c", "last"],
        ["apply", model, "-T", data.file()],
        ["sweep", *line, "--vary", _harmless_variation(words[0])],
        ["batch", runs],
        ["plot", "scatter", *line, "--output", FOLDER / "interfaces.png"],
    ]
    Process([*WEKACLUST, *commands[1]])()  # fills the caches
    return f"| `{shlex.join(words)}`, {data.title} | {' | '.join(map(_timed, commands))} |"


def _harmless_variation(name):
    return {
        "HierarchicalClusterer": "B=on,off",
        "DBSCAN": "M=5,6",
        "OPTICS": "M=5,6",
        "CLOPE": "R=2,2.1",
        "AGNES": "N=9,10",
        **dict.fromkeys(("DIANA", "BIRCH", "CHAMELEON"), "N=9,10"),
        "DENCLUE": "I=499,500",
        "STING": "cells=40,50",
        "WaveCluster": "cells=80,100",
        "CLIQUE": "xi=9,10",
    }.get(name, "S=1,2")


def _timed(arguments):
    return f"{seconds_of(Process([*WEKACLUST, *arguments])):.2f}"
