"""Reading a data file."""

from wekaclust.data.arff.reader import read_arff
from wekaclust.data.dataset import Dataset
from wekaclust.data.source import load
from wekaclust.files import FilePath


def read(path: FilePath, *, encoding: str = "utf-8") -> Dataset:
    """Read an ARFF file, gzipped or not. `-` is standard input."""
    return read_arff(load(path, encoding))
