import numpy as np
import pytest

import wekaclust
from tests.support import IRIS, WEATHER, masked, report


def test_the_api_gives_the_command_lines_report():
    result = wekaclust.run("EM -N 2", wekaclust.read(WEATHER), ignore="play")
    assert masked(wekaclust.render(result)) == report("EM -N 2 --ignore play -t", WEATHER)
    assert (result.model.iterations, round(result.evaluation.log_likelihood, 5)) == (18, -8.36599)
    assert result.evaluation.assignment.probabilities.sum(axis=1) == pytest.approx(np.ones(14))


def test_arrays_of_any_layout_are_taken():
    values = np.asfortranarray([[0, 0], [0, 1], [9, 9], [9, 8]], dtype=np.int32)
    result = wekaclust.run("SimpleKMeans", values, test=[[8, 8], [1, np.nan]])
    assert result.evaluation.labels.tolist() == result.model.labels[[2, 0]].tolist()
    assert sorted(result.model.centres.tolist()) == [[0, 0.5], [9, 8.5]]


def test_a_model_picks_its_own_attributes_from_new_rows():
    data = wekaclust.read(IRIS)
    model = wekaclust.run("SimpleKMeans -N 3", data, class_attribute=5, ignore=[1]).model
    assert np.array_equal(model.assign(data.select([4, 3, 2, 1, 0])), model.labels)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2],), "rows x attributes"),
        (([["a"]],), "must hold numbers"),
        (([[1, 2]], ["x"]), "a name for each column"),
        (([[2]], [wekaclust.Attribute("c", "nominal", ("a", "b"))]), "indices into its labels"),
    ],
)
def test_a_bad_array_is_refused(arguments, message):
    with pytest.raises(wekaclust.DataError, match=message):
        wekaclust.Dataset.from_array(*arguments)


def test_notes_go_to_the_logger(caplog):
    wekaclust.run("Canopy -N 9", [[1], [2], [3]])
    assert "exceeds the 3 rows" in caplog.text


def test_every_public_name_loads():
    assert all(getattr(wekaclust, name) for name in wekaclust.__all__)
