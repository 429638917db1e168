"""The formats of data files: which one a file has, and which are known but not read."""

import os
import re

from wekaclust.data.source import Source
from wekaclust.errors import DataError
from wekaclust.files import STANDARD_STREAM, FilePath, failures_reading

ARFF = "arff"
CSV = "csv"
PARQUET = "parquet"
WORKBOOK = "workbook"
WRITTEN = {".arff": ARFF, ".csv": CSV, ".parquet": PARQUET, ".xlsx": WORKBOOK}
TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_PARQUET_MAGIC = b"PAR1"
_OPENING_BYTES = 1 << 16
_ARFF_OPENING = rb"(?i)(?:\s++|[%#][^\r\n]*+)*+@(?:relation|attribute)\s"
_NUMBER = rb"[-+]?[0-9.]++(?:[eE][-+]?[0-9]++)?"
# In these two, N stands for a number.
_LIBSVM_OPENING = rb"(?:\s++|#.*+)*+(?:N\s*?\n)*+N(?:,N)*+(?:[ \t]++(?:[0-9]++|qid):N)++[ \t]*+(?:[#\r\n]|$)"
_MATLAB_OPENING = rb"(?:\s*+%[^\r\n]*+)++\s*+\[?\s*N(?:[ \t]++N)++[ \t;]*+[\r\n]"
_CONVERT = "Convert it to ARFF or CSV first"
_WITH_WEKA = f"{_CONVERT}, as Weka's ArffSaver can"
# A format's name, its endings, how its text starts, and what to do with it.
_FOREIGN = (
    ("XRFF", (".xrff",), rb"\s*(?:<\?xml[^>]*>\s*)?(?:<!--(?s:.*?)-->\s*)*<(?:!DOCTYPE\s+)?dataset\b", _WITH_WEKA),
    ("HTML", (".html", ".htm"), rb"(?i)\s*<(?:!doctype\s+html|html|table)\b", _CONVERT),
    ("XML", (".xml",), rb"\s*<\?xml\b", _CONVERT),
    (
        "JSON",
        (".json", ".jsonl", ".ndjson"),
        rb'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*\[\s*(?:"|-?[0-9])',
        _CONVERT,
    ),
    ("LibSVM or SVMLight", (".libsvm", ".svm", ".svmlight"), _LIBSVM_OPENING.replace(b"N", _NUMBER), _WITH_WEKA),
    ("Matlab", (".m",), _MATLAB_OPENING.replace(b"N", _NUMBER), _WITH_WEKA),
    ("C4.5", (".names",), None, _WITH_WEKA),
)
_FOREIGN_BINARY = {
    b"\xac\xed\x00\x05": "Java serialisation, as Weka's .bsi files are",
    b"%PDF-": "PDF",
    b"SQLite format 3": "SQLite",
    b"ARROW1": "Arrow IPC",
    b"\x93NUMPY": "NumPy",
    b"MATLAB 5": "Matlab",
}


def written_format(path: FilePath) -> str | None:
    """The format that the ending of an output's name asks for."""
    return WRITTEN.get(os.path.splitext(path)[1].lower())


def is_parquet(path: FilePath) -> bool:
    """A CSV header may start with the same letters, but not end so too. Refuses the binary formats that we lack."""
    if path == STANDARD_STREAM or not os.path.isfile(path):
        return False
    with failures_reading(path), open(path, "rb") as file:
        opening = file.read(16)
        for magic, name in _FOREIGN_BINARY.items():
            if opening.startswith(magic):
                raise _not_read(os.fspath(path), name, _CONVERT)
        if not opening.startswith(_PARQUET_MAGIC):
            return False
        file.seek(-len(_PARQUET_MAGIC), os.SEEK_END)
        return file.read() == _PARQUET_MAGIC or written_format(path) == PARQUET


def text_format(source: Source) -> str:
    """ARFF or CSV. Almost any text would pass for a CSV file of one column, so other formats are refused here."""
    ending = os.path.splitext(source.name.lower().removesuffix(".gz"))[1]
    if ending == ".arff" or re.match(_ARFF_OPENING, source.text):
        return ARFF
    opening = source.text[:_OPENING_BYTES]
    for name, endings, pattern, advice in _FOREIGN:
        if ending in endings or (pattern and _may_start(opening) and re.match(pattern, opening)):
            raise _not_read(source.name, name, advice)
    return CSV


def _may_start(opening: bytes) -> bool:
    """None of the other formats starts with a letter, so a usual header is spared their patterns."""
    return not opening[:1].isalpha()


def _not_read(file_name: str, format_name: str, advice: str) -> DataError:
    return DataError(f"{file_name} is in the format {format_name}, which wekaclust does not read. {advice}.")
