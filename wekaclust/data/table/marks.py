"""The decimal mark of each column, settled for all the files of a job at once."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from wekaclust.data.dataset import NUMERIC
from wekaclust.data.format import Format
from wekaclust.data.table.columns import Column, NumberColumn
from wekaclust.data.table.numbers import COMMA, POINT
from wekaclust.data.table.requests import ColumnRequest
from wekaclust.data.table.text_table import TextTable

_ROWS_THAT_SHOW_A_CODE = 50


class Marks:
    """The nearest evidence decides: the option, the column, its file, the other files, and last the separator.

    Evidence for both marks at one level decides nothing.
    """

    def __init__(
        self,
        tables: Sequence[TextTable],
        requests: Sequence[ColumnRequest],
        form: Format,
        elsewhere: Callable[[], str] = str,
    ) -> None:
        """`elsewhere` gives the mark of the job's test file. It is asked only if a number hangs on it."""
        self._tables = tables
        self._requests = requests
        self._given = form.decimal_mark or ""
        self._elsewhere = elsewhere
        self._by_file = [_file_mark(table, requests) for table in tables]
        in_training = (each.notation.decimal_mark for each in form.known.values())
        self.of_job = self._given or _agreed(self._by_file) or _agreed(in_training)

    def of_column(self, file: int, place: int) -> str:
        """Empty if nothing shows it."""
        table = self._tables[file]
        column = table.columns[place]
        if known := _known_mark(column):
            return known
        if self._given:
            return self._given
        if len(column.marks) == 1:
            return column.marks
        declared = self._requests[place].declared
        mark = (
            self._by_file[file]
            or _agreed(each.columns[place].marks for each in self._tables)
            or (declared.notation.decimal_mark if declared else "")
            or self.of_job
        )
        if mark or isinstance(column, NumberColumn) or not column.is_ambiguous:
            return mark
        return self._of_test_file

    @cached_property
    def _of_test_file(self) -> str:
        return self._elsewhere()


def _known_mark(column: Column) -> str:
    if isinstance(column, NumberColumn):
        return column.marks if column.is_exact else ""
    return column.known_mark


def _agreed(marks: Iterable[str]) -> str:
    shown = set("".join(marks))
    return shown.pop() if len(shown) == 1 else ""


def _file_mark(table: TextTable, requests: Sequence[ColumnRequest]) -> str:
    """Columns that are only carried along may hold codes, so they count only if the others are silent."""
    for is_carried in (False, True):
        shown: set[str] = set()
        for place, (column, request) in enumerate(zip(table.columns, requests, strict=True)):
            may_be_numeric = not request.declared or request.declared.kind == NUMERIC
            if request.is_carried != is_carried or not may_be_numeric or set(column.marks) <= shown:
                continue
            if not _known_mark(column) and not _says_nothing(table, place, request):
                shown.update(column.marks)
        if shown:
            return _agreed(shown)
    return ""


def _says_nothing(table: TextTable, place: int, request: ColumnRequest) -> bool:
    """Of a month such as 01.2020, an address such as 10.100.200.101, or a column that --save added."""
    if request.is_carried and request.name.startswith(("probability_", "weight")):
        return table.columns[place].marks == POINT
    texts = [cells[place] for cells in table.sample[:_ROWS_THAT_SHOW_A_CODE] if place < len(cells)]
    if any(text.startswith("0") and text[1:2].isdigit() for text in texts):
        return True
    return bool(texts) and all(text.count(POINT) == 3 and COMMA not in text for text in texts)
