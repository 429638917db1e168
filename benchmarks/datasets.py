"""Seeded data, written once under build/benchmarks."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import wekaclust
from benchmarks.harness import ROOT
from wekaclust.data.arff.writer import file_lines

FOLDER = ROOT / "build" / "benchmarks"


class Data(NamedTuple):
    title: str
    file: Callable[[], Path]

    def with_class(self):
        """The same rows, each with one of three labels."""
        return _file(f"labelled-{self.file().name}", _write_labelled, self.file())


IRIS = Data("iris", lambda: ROOT / "fixtures" / "iris.arff")


def blob_data(rows, columns=10, centres=10, spread=1.5):
    title = f"{rows:,} x {columns}" + (", tight" if spread < 1.5 else "")
    return Data(title, partial(blobs_file, rows, columns, centres, spread))


def mixed_data(rows):
    return Data(f"{rows:,} x 20 mixed", partial(mixed_file, rows))


def shaped_data(shape, rows):
    return Data(f"{rows:,} {shape}", partial(shaped_file, shape, rows))


def document_data(rows, words):
    return Data(f"{rows:,} x {words:,} sparse", partial(documents_file, rows, words))


def blobs(rows, columns, centres, spread=1.5, seed=0):
    """Round normal clusters whose centres are standard normal, so that they overlap."""
    draw = np.random.default_rng(seed)
    means = draw.normal(size=(centres, columns))
    return (means[draw.integers(centres, size=rows)] + spread * draw.normal(size=(rows, columns))).round(4)


def blobs_file(rows, columns, centres, spread=1.5):
    return _file(f"blobs-{rows}x{columns}-{centres}-{spread}.arff", _write_blobs, rows, columns, centres, spread)


def parquet_file(rows, columns, centres):
    return _file(f"blobs-{rows}x{columns}-{centres}.parquet", _write_parquet, rows, columns, centres)


def mixed_file(rows, ending="arff"):
    """14 numeric and 6 nominal columns with 2% missing. Half the labels need quotes."""
    return _file(f"mixed-{rows}.{ending}", _write_mixed, rows, ending)


def customers_file(rows):
    """A CSV file of an id, three numbers and two labels: about 42 bytes a row."""
    return _file(f"customers-{rows}.csv", _write_customers, rows)


def documents_file(rows, words):
    """Sparse counts of about 50 words a row, from ten topics."""
    return _file(f"documents-{rows}x{words}.arff", _write_documents, rows, words)


def shaped_file(shape, rows):
    """`nominal`: 20 attributes of 5 labels. `lattice`: 4 of whole numbers below 10. `uniform`: 10, no clusters."""
    return _file(f"{shape}-{rows}.arff", _write_shaped, shape, rows)


def _file(name, write, *arguments):
    if not (path := FOLDER / name).exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        # In a process of its own, because a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write, draft := path.with_suffix(".part"), *arguments).result()
        draft.replace(path)
    return path


def _header(kinds):
    return "@relation drawn\n" + "".join(f"@attribute a{place} {kind}\n" for place, kind in enumerate(kinds)) + "@data"


def _write_blobs(path, *shape):
    values = blobs(*shape)
    np.savetxt(path, values, "%.4f", ",", header=_header(["numeric"] * values.shape[1]), comments="")


def _write_parquet(path, *shape):
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.table({f"a{place}": column for place, column in enumerate(blobs(*shape).T)})
    pq.write_table(table, path, row_group_size=125_000, use_dictionary=False)


def _write_mixed(path, rows, ending):
    quote, gap = ("'", "?") if ending == "arff" else ('"', "")
    labels = np.array(["north", f"{quote}far east{quote}", "south", f"{quote}mid west{quote}"], dtype=object)
    values, draw = blobs(rows, 20, 10), np.random.default_rng(1)
    cells = np.hstack([values[:, :14].astype(object), labels[np.digitize(values[:, 14:], [-1, 0, 1])]])
    cells[draw.random(cells.shape) < 0.02] = gap
    header = _header(["numeric"] * 14 + ["{" + ",".join(labels) + "}"] * 6)
    names = ",".join(f"a{place}" for place in range(20))
    np.savetxt(path, cells, "%s", ",", header=header if ending == "arff" else names, comments="")


def _write_customers(path, rows):
    draw = np.random.default_rng(0)
    columns = {
        "id": [f"C{number:08}" for number in draw.permutation(rows)],
        "age": draw.integers(18, 90, rows).tolist(),
        "income": draw.normal(50_000, 10_000, rows).round(2).tolist(),
        "rate": draw.uniform(0.001, 1, rows).round(4).tolist(),
        "region": draw.choice(["north", "south", "east", "west"], rows).tolist(),
        "plan": draw.choice(["basic", "premium", "family"], rows).tolist(),
    }
    with open(path, "w") as file:
        file.writelines(",".join(map(str, row)) + "\n" for row in [columns, *zip(*columns.values(), strict=True)])


def _write_labelled(path, unlabelled):
    data = wekaclust.read(unlabelled)
    labelled = data.beside(
        [wekaclust.Attribute("class", "nominal", ("a", "b", "c"))], np.arange(len(data))[:, None] % 3.0
    )
    path.write_bytes(b"".join(file_lines(labelled, 6)))


def _write_shaped(path, shape, rows):
    draw, kind = np.random.default_rng(0), "numeric"
    if shape == "nominal":
        usual, kind = draw.integers(5, size=(10, 20))[draw.integers(10, size=rows)], "{0,1,2,3,4}"
        values = np.where(draw.random(usual.shape) < 0.6, usual, draw.integers(5, size=usual.shape))
    else:
        values = draw.integers(10, size=(rows, 4)) if shape == "lattice" else draw.random((rows, 10)).round(6)
    np.savetxt(path, values, "%g", ",", header=_header([kind] * values.shape[1]), comments="")


def _write_documents(path, rows, words):
    draw = np.random.default_rng(0)
    with open(path, "w") as file:
        print(_header(["numeric"] * words), file=file)
        for topic in draw.integers(10, size=rows):
            found, counts = np.unique((draw.zipf(1.2, 80) + topic * (words // 10)) % words, return_counts=True)
            print("{" + ",".join(map("{} {}".format, found, counts)) + "}", file=file)
