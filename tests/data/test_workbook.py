import datetime
import zipfile

import openpyxl
import pytest

import wekaclust
from tests.data.tables import csv_rows, csv_text, parsed, staff, table, written
from tests.support import cli, refusal, report
from wekaclust.data.workbook import writer


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def cells_of(path):
    return list(openpyxl.load_workbook(path).active.iter_rows())


def test_a_sheet_gives_the_report_of_its_csv_form(tmp_path):
    header, *rows = staff()
    total = ["Total", None, sum(row[2] for row in rows)]
    decorated = [["Payroll"], [], header, *rows, total, [], ["Source: accounts"]]
    path = workbook(
        tmp_path / "staff.xlsx", Empty=[], Cover=[["About"], ["This book"]], Data=[[None, *r] for r in decorated]
    )
    expected = report("EM -N 2 --ignore id -t", written(tmp_path / "staff.csv", csv_text(staff())))
    assert report("EM -N 2 --ignore id -t", path) == expected
    assert "of which 'Data' is read" in cli("EM -N 2 --ignore id -t -", stdin=path.read_bytes()).err


def test_sheets_by_name(tmp_path):
    path = workbook(tmp_path / "b.xlsx", First=[["x"], [1], [2]], Second=[["y"], [3]], Blank=[])
    assert wekaclust.read(path).names == ["x"]
    assert wekaclust.read(path, sheet="second").names == ["y"]
    assert "no sheet 'Secnd'. Did you mean Second?" in refusal("EM --sheet Secnd -t", path)
    assert "'Blank' is empty" in refusal("EM --sheet Blank -t", path)
    assert "is no workbook" in refusal("EM --sheet First -t", written(tmp_path / "t.csv", "x\n1\n2\n"))


def test_true_numbers_are_exact_and_text_is_read_as_in_csv(tmp_path):
    rows = [
        ["exact", "text", "when", "flag"],
        [1.234, "1.200,5", datetime.date(2024, 5, 1), True],
        [2, "#N/A", None, False],
    ]
    expected = "exact,text,when,flag\n1.234,1200.5,2024-05-01,TRUE\n2,,,FALSE\n"
    path = workbook(tmp_path / "b.xlsx", Data=rows)
    assert table(wekaclust.read(path, decimal_mark=",")) == table(wekaclust.read(path)) == table(parsed(expected))


def test_a_fault_names_its_sheet_and_row(tmp_path):
    path = workbook(tmp_path / "b.xlsx", Data=[[], ["x", "y"], [1, 2], [3, "#DIV/0!"]])
    assert "sheet 'Data', row 4: column 'y' holds numbers, but '#DIV/0!'" in refusal("EM -t", path)
    assert "damaged" in refusal("EM -t", written(path, path.read_bytes()[:-99]))


def test_a_cell_merged_down_a_column_counts_for_each_row(tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "b.xlsx", Data=[["team", "x"], ["a", 1], [None, 5], ["b", 9]]))
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "b.xlsx")
    assert wekaclust.read(tmp_path / "b.xlsx").values[:, 0].tolist() == [0, 0, 1]


def test_a_workbook_comes_back_as_it_went_in(tmp_path):
    rows = [
        ["id", "when", "flag", "x"],
        ["007", datetime.datetime(2024, 5, 1, 8, 30), True, 1.5],
        [12, datetime.time(9, 15), None, 9],
    ]
    path = workbook(tmp_path / "b.xlsx", Data=rows)
    report("SimpleKMeans --ignore 1-3 -t", path, "--save", tmp_path / "out.xlsx")
    assert [[cell.value for cell in row[:-1]] for row in cells_of(tmp_path / "out.xlsx")] == rows
    saved = csv_rows(report("SimpleKMeans --ignore 1-3 --save - -t", path))
    assert [row[:-1] for row in saved[1:]] == [
        ["007", "2024-05-01T08:30:00", "TRUE", "1.5"],
        ["12", "09:15:00", "", "9"],
    ]


def test_text_stays_text_and_numbers_are_numbers(tmp_path):
    texts = ["=1+1", "{=A1}", "http://a.example", "<r><t>x</t></r>", " a ", "007", "+49", "1" * 17, "1E5", "_x0041_"]
    rows = [["=name", "code", "x"], *([text, text if text[0] in "0+1" else 5, "2.50"] for text in texts)]
    rows[1][2] = "0.30000000000000004"
    report("SimpleKMeans --ignore 1-2 -t - --save", path := tmp_path / "out.xlsx", stdin=csv_text(rows).encode())
    header, *saved = cells_of(path)
    assert {cell.data_type for cell in [*header, *(row[0] for row in saved)]} == {"s"}
    assert [row[1].value for row in saved] == [row[1] for row in rows[1:]]
    assert [(row[2].value, row[2].number_format) for row in saved[:2]] == [(0.1 + 0.2, "General"), (2.5, "0.00")]
    assert b"<f>" not in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")
    assert [row[0] for row in csv_rows(report("EM --ignore 1-2 --save - -t", path))[2:]] == texts[1:]


@pytest.mark.parametrize(("rows", "cell", "cause"), [(9, "a", "a worksheet holds 5 rows"), (2, "a" * 40_000, "32,767")])
def test_what_a_worksheet_cannot_hold(rows, cell, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "MOST_ROWS", 5)
    text = csv_text([["x", "text"], *([row * row, cell] for row in range(rows))]).encode()
    assert cause in refusal("SimpleKMeans -t - --save", tmp_path / "out.xlsx", stdin=text)
    assert not list(tmp_path.iterdir())
