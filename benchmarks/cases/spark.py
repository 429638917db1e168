"""Ten million rows on Spark, against MLlib on the same master. Skipped without pyspark.

Run as a program, it is the driver: it times both in one Spark session and prints the figures as JSON.
"""

import json
import os
import resource
import sys
from functools import cache, partial
from importlib.util import find_spec
from typing import NamedTuple

import wekaclust
from benchmarks.datasets import parquet_file
from benchmarks.harness import Measured, Process, Target, seconds_of

MASTER, ROWS, COLUMNS = "local[2]", 10_000_000, 20
# Ours, MLlib's with its options, and the two numbers of iterations whose difference is timed.
FITS = {
    "k-means, k = 20": ("SimpleKMeans -N 20", "KMeans", {"k": 20, "initMode": "random"}, (2, 12)),
    "GaussianMixture, k = 4": ("GaussianMixture -N 4 -init random -ll-iter 0", "GaussianMixture", {"k": 4}, (1, 3)),
    "EM, k = 4": ("EM -N 4 -K 1 -ll-iter -1e9", None, {}, (1, 11)),
}


def per_iteration(fit, counts):
    short, long = (seconds_of(partial(fit, count)) for count in counts)
    return (long - short) / (counts[1] - counts[0])


def drive(path):
    os.environ["PYSPARK_SUBMIT_ARGS"] = "--driver-memory 10g pyspark-shell"  # MLlib caches the rows in Java's heap
    from wekaclust.data.format import Format
    from wekaclust.spark.runs import Spark

    table = Spark(MASTER, None).load(path, Format(), None)

    def ours(scheme, count):
        assert wekaclust.parse(f"{scheme} -I {count}").fit(table).iterations == count

    from pyspark.ml import clustering, feature
    from pyspark.sql import SparkSession

    frame = SparkSession.builder.getOrCreate().read.parquet(path)
    vectors = feature.VectorAssembler(inputCols=frame.columns, outputCol="features").transform(frame)
    (vectors := vectors.select("features").cache()).count()

    def theirs(name, options, count):
        assert getattr(clustering, name)(**options, maxIter=count, tol=0, seed=1).fit(vectors).summary.numIter == count

    figures = {}
    for title, (scheme, peer, options, counts) in FITS.items():
        fits = [partial(ours, scheme), *[partial(theirs, peer, options)] * bool(peer)]
        for fit in fits if title.startswith("k-means") else fits[:1]:
            fit(1)  # for the compilers on both sides
        figures[title] = [per_iteration(fit, counts) for fit in fits]
    print(json.dumps(figures | {"peak": 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss}))


@cache
def figures():
    (driver := Process([sys.executable, "-m", __name__, parquet_file(ROWS, COLUMNS, 20)]))()
    return json.loads(driver.output)


class OnSpark(NamedTuple):
    fit: str

    @property
    def title(self):
        return f"an iteration on Spark of {self.fit}, {ROWS:,} x {COLUMNS}"

    @property
    def target(self):
        return Target(2 if FITS[self.fit][1] else None, gigabytes=0.5)

    def measure(self):
        ours, *theirs = figures()[self.fit]
        return Measured("MLlib", theirs[0] if theirs else None, ours, figures()["peak"])


CASES = list(map(OnSpark, FITS)) if find_spec("pyspark") else []

if __name__ == "__main__":
    drive(sys.argv[1])
