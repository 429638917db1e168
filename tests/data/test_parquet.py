import datetime
import decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import wekaclust
from tests.support import FIXTURES, refusal, report


def written(folder, **columns):
    pq.write_table(pa.table(columns), path := folder / "rows.parquet", row_group_size=2)
    return path


def test_each_type(tmp_path):
    data = wekaclust.read(
        written(
            tmp_path,
            small=pa.array([1, None, 3], pa.int8()),
            money=[decimal.Decimal("1.25"), None, decimal.Decimal("-2")],
            flag=[True, None, False],
            colour=pa.array(["red", None, "blue"]).dictionary_encode(),
            day=[datetime.date(1970, 1, 2), None, datetime.date(1969, 12, 31)],
            vector=[[1.0], None, [2.0, 3.0]],
            __index_level_0__=[7, 8, 9],
        )
    )
    assert [each.kind for each in data.attributes] == [*["numeric"] * 2, *["nominal"] * 2, "date", "string", "numeric"]
    assert (data.relation, data.attributes[3].labels, data.attributes[6].is_index) == ("rows", ("red", "blue"), True)
    expected = [[1, 1.25, 0, 0, 864e5, 0], [np.nan] * 6, [3, -2, 1, 1, -864e5, 1]]
    assert np.array_equal(data.without_index().values, expected, equal_nan=True)


def test_the_same_report_as_from_csv(tmp_path):
    source, saved = FIXTURES / "customers.csv", tmp_path / "customers.parquet"
    arguments = "SimpleKMeans -N 3 --ignore id -c mortgage -t"
    expected = report(arguments, source, "--save", saved)
    assert pq.read_schema(saved).field("cluster").type == pa.int64()
    pq.write_table(pq.read_table(saved).drop_columns("cluster"), saved)
    assert report(arguments, saved) == expected


def test_a_long_identifier_keeps_its_digits(tmp_path):
    path = written(tmp_path, id=[2**60 + 1, 2**60 + 2, 5], x=[0.0, 1.0, 9.0])
    report("SimpleKMeans --ignore id -t", path, "--save", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith(f"{2**60 + 1},0,")


@pytest.mark.parametrize("kept", [4, 30, -9])
def test_a_damaged_file(kept, tmp_path):
    path = written(tmp_path, x=[0.0, 1.0, 9.0])
    path.write_bytes(path.read_bytes()[:kept])
    assert "damaged Parquet file" in refusal("SimpleKMeans -t", path)


def test_what_a_scheme_cannot_use(tmp_path):
    assert "infinite value" in refusal("SimpleKMeans -t", written(tmp_path, x=[0.0, np.inf]))
    assert "--ignore v" in refusal("SimpleKMeans -t", written(tmp_path, x=[0, 1], v=[[1], [2]]))
    assert "no training rows" in refusal("SimpleKMeans -t", written(tmp_path, x=pa.array([], pa.float64())))
