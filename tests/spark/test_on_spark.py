"""On real Spark, started once for each master. Skipped without pyspark."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.spark.support import assert_same_run, write_mixed
from tests.support import IRIS, masked, refusal, report
from wekaclust.spark import context, table

pyspark = pytest.importorskip("pyspark")
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
CLUSTER = "local-cluster[2,1,1024]"


@pytest.fixture(scope="module", params=["local[2]", CLUSTER])
def master(request):
    yield request.param
    context.stop()


@pytest.mark.parametrize("partitions", [1, 2, 7])
@pytest.mark.parametrize(
    "scheme", ["SimpleKMeans -N 3 -V -c class", "EM -N 3 -K 1 -I 4", "GaussianMixture -N 3 -K 1 -I 3 --ignore 5,6"]
)
def test_the_run_is_the_local_one(master, scheme, partitions, tmp_path):
    """The seventh partition is a file without rows."""
    folder = tmp_path / "rows"
    folder.mkdir()
    header = write_mixed(folder / "b.csv").read_text().splitlines()[0]
    asked_for = partitions
    if partitions == 7:
        (folder / "a.csv").write_text(header)
        asked_for = 6
    assert_same_run(tmp_path, master, asked_for, scheme, "--ignore id -t", folder)
    assert len(list(tmp_path.glob("spark-*/part-*"))) == partitions


@pytest.mark.parametrize("mode", ["--split 60", "-T"])
def test_the_other_modes(master, mode, tmp_path):
    data = write_mixed(tmp_path / "rows.arff", weighted=True)
    test = [write_mixed(tmp_path / "test.csv", 20, seed=1)] if mode == "-T" else []
    assert_same_run(tmp_path, master, 2, "SimpleKMeans -N 3 --ignore id -t", data, mode, test)


def test_apply_and_a_fault_in_the_data(master, tmp_path):
    model = tmp_path / "m"
    report("KMedoids -N 3 --ignore class -t", IRIS, "--save-model", model)
    assert_same_run(tmp_path, master, 3, "apply", model, "-c class -T", IRIS)
    bad = tmp_path / "bad.arff"
    bad.write_text(IRIS.read_text().replace("6.9,3.1,5.4", "6.9,oops,5.4"))
    arguments = ("SimpleKMeans -t", bad)
    assert refusal(*arguments, ["--spark", master, "--partitions", 3]) == refusal(*arguments)


def test_a_retried_task_changes_nothing(master, tmp_path, monkeypatch):
    """Every job loses a task after its work is done, and that task's stored partitions with it."""
    if master != CLUSTER:
        pytest.skip("local mode does not retry")
    failures = tmp_path / "failures"
    failures.touch()

    def failing_once(rdd, function):
        def attempt(partition):
            from pyspark import TaskContext

            outcome = function(partition)
            if (TaskContext.get().partitionId(), TaskContext.get().attemptNumber()) == (1, 0):
                for stored in Path(os.environ["SPARK_LOCAL_DIRS"]).glob("wekaclust-*-1*"):
                    stored.unlink()
                with failures.open("a") as log:
                    log.write("x")
                raise RuntimeError("lost on purpose")
            return outcome

        return context.results(rdd, attempt)

    monkeypatch.setattr(table, "results", failing_once)
    assert_same_run(tmp_path, master, 2, "SimpleKMeans -N 3 -I 3 --ignore id -t", write_mixed(tmp_path / "rows.csv"))
    assert len(failures.read_text()) > 3


@pytest.mark.parametrize("launcher", ["wekaclust", "spark-submit"])
def test_a_whole_process_prints_only_the_report(launcher, tmp_path):
    job = tmp_path / "job.py"
    job.write_text("from wekaclust.cli import main; main()")
    words = ["SimpleKMeans", "-I", "2", "-fast", "-t", str(IRIS)]
    command = [sys.executable, job, *words, "--spark", "local[2]"]
    environment = dict(os.environ)
    if launcher == "spark-submit":
        submit = shutil.which(launcher, path=Path(pyspark.__file__).with_name("bin"))
        settings = ["--master", "local[2]", "--conf", "spark.ui.enabled=false", "--conf", "spark.driver.host=127.0.0.1"]
        command = [submit, *settings, job, *words, "--spark", "default"]
        environment |= {"PYSPARK_PYTHON": sys.executable, "PYSPARK_DRIVER_PYTHON": sys.executable}
        environment |= {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "localhost"}
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=environment)
    assert masked(done.stdout) == report(words)
    assert launcher == "spark-submit" or not done.stderr
