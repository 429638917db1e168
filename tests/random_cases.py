"""Seeded random data files and options, for comparing with Weka."""

import random
from typing import NamedTuple

_LABELS = ["a", "b", "'c d'", "longer-label", "é", "'it\\'s'", "0"]


class Table(NamedTuple):
    header: str
    rows: list[str]
    width: int  # without the class, which comes last

    def write(self, path, rows=slice(None)):
        path.write_bytes((self.header + "".join(self.rows[rows])).encode())
        return path


def random_table(draw: random.Random, count=None, nominal=True, gaps=True, weights=True, sparse=True):
    count = count or draw.choice([12, 20, 35, 60, 150, 400])
    groups = draw.randint(1, 5)
    columns = [_random_column(draw, groups, nominal) for _ in range(draw.randint(1, 7))]
    gap_rate = draw.choice([0, 0, 0.03, 0.2]) * gaps
    weight_choices = draw.choice([[1]] * 4 + [[1, 2, 3], [0.3, 1, 1.7, 2.25]]) if weights else [1]
    sparse_rate = draw.choice([0, 0, 0, 0, 0.5, 1]) * sparse
    rows = []
    for _ in range(count):
        group = draw.randrange(groups)
        cells = ["?" if draw.random() < gap_rate else value(group) for _, value in columns]
        cells.append(f"g{group if draw.random() < 0.8 else draw.randrange(5)}")
        if draw.random() < sparse_rate:
            zeros = ["a" if kind != "numeric" else "0" for kind, _ in columns] + ["g0"]
            stored = (f"{place} {cell}" for place, cell in enumerate(cells) if cell != zeros[place])
            row = "{" + ",".join(stored) + "}"
        else:
            row = ",".join(cells)
        weight = draw.choice(weight_choices)
        rows.append(f"{row}\n" if weight == 1 else f"{row},{{{weight}}}\n")
    declarations = "".join(f"@attribute v{place} {kind}\n" for place, (kind, _) in enumerate(columns))
    return Table(f"@relation drawn\n{declarations}@attribute class {{g0,g1,g2,g3,g4}}\n@data\n", rows, len(columns))


def _random_column(draw, groups, nominal):
    style = draw.choice(["normal", "normal", "lattice", *["nominal"] * nominal])
    if style == "nominal":
        labels = _LABELS[: draw.randint(2, len(_LABELS))]
        usual = [draw.choice(labels) for _ in range(groups)]
        return "{" + ",".join(labels) + "}", lambda group: usual[group] if draw.random() < 0.6 else draw.choice(labels)
    if style == "lattice":
        return "numeric", lambda group: str(group + draw.randint(-1, 2))
    scale, digits = draw.choice([0.01, 1, 1, 30, 900]), draw.choice([2, 4, 17])
    means = [draw.gauss(0, 2) for _ in range(groups)]
    return "numeric", lambda group: f"{draw.gauss(means[group], 1) * scale:.{digits}g}"


def some(draw, *options):
    """Each option is a flag and the values to choose from, and is given half the time."""
    words = []
    for flag, *values in options:
        if draw.random() < 0.5:
            words += [flag, str(draw.choice(values))] if values else [flag]
    return words


def random_distance(draw, names):
    return " ".join([draw.choice(names), *draw.choice([[], [], ["-D"], ["-R", "1"], ["-R", "last,1", "-V"]])])


def random_mode(draw, table, stem):
    """Writes the files, and returns the arguments that name them and a test mode."""
    train = stem.with_suffix(".arff")
    mode = draw.choice(["training", "test", "split", "classes"])
    arguments = ["-t", table.write(train, slice(5, None) if mode == "test" else slice(None))]
    if mode == "test":
        arguments += ["-T", table.write(stem.with_suffix(".test.arff"), slice(9))]
    arguments += {"split": ["--split", draw.choice([50, 66, 90])], "classes": ["-c", "class"]}.get(mode, [])
    ignored = ["last"] * (draw.random() < 0.5) + ["1"] * (table.width > 1 and draw.random() < 0.2)
    return arguments + ["--ignore", ",".join(ignored)] * bool(ignored)


def random_filter(draw):
    ranged = [("-R", "1", "first-last", "last"), ("-V",)]
    filters = {
        "Remove": [("-R", "last", "1"), ("-V",)],
        "RemoveType": [("-T", "nominal", "numeric"), ("-V",)],
        "RemoveUseless": [("-M", 5, 20)],
        "Normalize": [("-S", 2, 0.3), ("-T", -1, 5)],
        "Standardize": [],
        "Center": [],
        "ReplaceMissingValues": [],
        "NominalToBinary": [("-A",), ("-N",), *ranged],
        "NumericToNominal": ranged,
        "Discretize": [("-B", 1, 2, 4, 7), ("-F",), ("-M", 3, 7.5), ("-Y",), ("-precision", 4, 9), *ranged],
    }
    name = draw.choice([*filters, "Discretize", "RemoveDuplicates"])
    package = "attribute" if name in filters else "instance"
    return [f"weka.filters.unsupervised.{package}.{name}", *some(draw, *filters.get(name, []))]
