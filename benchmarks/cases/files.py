"""Reading and writing large files."""

from typing import NamedTuple

import wekaclust
from benchmarks.against_libraries import AgainstLibrary
from benchmarks.datasets import FOLDER, blobs_file, customers_file, documents_file, mixed_file
from benchmarks.harness import WEKACLUST, Measured, Process, Target, in_turn
from benchmarks.whole_runs import java

MODEL, OUTPUT = FOLDER / "kmeans.model", FOLDER / "output"
READ = [WEKACLUST[0].with_name("python"), "-c", "import sys, wekaclust; wekaclust.read(sys.argv[1])"]


class AgainstReading(NamedTuple):
    """Reading, assigning with a saved model and writing every row, against a process that only reads."""

    title: str
    arguments: tuple
    target: Target = Target(1 / 3)

    def measure(self):
        data = blobs_file(1_000_000, 20, 20)
        if not MODEL.exists():
            Process([*WEKACLUST, "SimpleKMeans", "-N", 20, "-t", data, "--save-model", MODEL])()
        ours = Process([*WEKACLUST, *self.arguments, data])
        seconds, reading = in_turn(ours, Process([*READ, data]), 3)
        return Measured("reading alone", reading, seconds, ours.peak_bytes)


class SparseAgainstWeka(NamedTuple):
    title = "reading a sparse file, 100,000 x 10,000"
    target = Target(1)

    def measure(self):
        file = documents_file(100_000, 10_000)
        # Remove is the least that Weka's command line can do with every row.
        weka = Process([*java(), "weka.filters.unsupervised.attribute.Remove", "-V", "-i", file])
        ours = Process([*READ, file])
        seconds, weka_seconds = in_turn(ours, weka, 3)
        return Measured("Weka", weka_seconds, seconds, ours.peak_bytes)


def reading(ending):
    from pyarrow import csv

    file = mixed_file(1_000_000, ending)
    options = {
        "convert_options": csv.ConvertOptions(null_values=["?", ""], auto_dict_encode=True, strings_can_be_null=True)
    }
    if ending == "arff":
        options |= {"read_options": csv.ReadOptions(skip_rows=22, autogenerate_column_names=True)}
        options |= {"parse_options": csv.ParseOptions(quote_char="'")}
    ours, theirs = in_turn(lambda: wekaclust.read(file), lambda: csv.read_csv(file, **options), 5)
    return Measured("pyarrow", theirs, ours)


def customers_read():
    """Each in a process of its own, as a user meets them."""
    file, python = customers_file(1_000_000), READ[:2]
    ours = Process([*python, "import sys, wekaclust; wekaclust.read(sys.argv[1], ignore='id')", file])
    theirs = Process([*python, "import sys, pyarrow.csv; pyarrow.csv.read_csv(sys.argv[1])", file])
    seconds, their_seconds = in_turn(ours, theirs, 7)
    return Measured("pyarrow", their_seconds, seconds, ours.peak_bytes)


def customers_read_again():
    from pyarrow import csv

    file = customers_file(1_000_000)
    ours, theirs = in_turn(lambda: wekaclust.read(file, ignore="id"), lambda: csv.read_csv(file), 7)
    return Measured("pyarrow", theirs, ours)


def customers_saved(ending):
    from pyarrow import csv, parquet

    file, output = customers_file(1_000_000), OUTPUT.with_suffix(ending)
    evaluation = wekaclust.run("FarthestFirst -N 5", wekaclust.read(file, ignore="id"), ignore="id").evaluation
    table, write = csv.read_csv(file), csv.write_csv if ending == ".csv" else parquet.write_table
    ours, theirs = in_turn(lambda: wekaclust.save_assignments(evaluation, output), lambda: write(table, output), 7)
    return Measured("pyarrow", theirs, ours)


CASES = [
    AgainstLibrary("reading 1,000,000 customers, whole process", Target(1 / 2), customers_read),
    AgainstLibrary("reading 1,000,000 customers, in a warm process", Target(1 / 2), customers_read_again),
    AgainstLibrary("saving 1,000,000 customers as CSV", Target(1 / 2), lambda: customers_saved(".csv")),
    AgainstLibrary("saving 1,000,000 customers as Parquet", Target(1 / 2), lambda: customers_saved(".parquet")),
    AgainstReading("`java SimpleKMeans -l -p 0`, 1,000,000 x 20", ("java", "SimpleKMeans", "-l", MODEL, "-p", 0, "-T")),
    AgainstReading(
        "`java AddCluster -serialized`, 1,000,000 x 20",
        ("java", "AddCluster", "-serialized", MODEL, "-o", OUTPUT, "-i"),
    ),
    AgainstReading("`apply --save`, 1,000,000 x 20", ("apply", MODEL, "--save", OUTPUT.with_suffix(".csv"), "-T")),
    SparseAgainstWeka(),
    AgainstLibrary("reading mixed ARFF, 1,000,000 x 20", Target(1 / 1.5), lambda: reading("arff")),
    AgainstLibrary("reading mixed CSV, 1,000,000 x 20", Target(1 / 1.5), lambda: reading("csv")),
]
