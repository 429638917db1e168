"""Starting Spark, once for a process, and running a job on it."""

import atexit
import logging
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from typing import Any, TypeVar

from wekaclust.errors import DataError, OptionError, WekaclustError, shown
from wekaclust.files import failures_writing
from wekaclust.progress import collected_notes, note, stage

T = TypeVar("T")

AS_CONFIGURED = "default"
_MASTER = r"local(\[(\d+|\*)(, ?\d+)?\])?|local-cluster\[\d+, ?\d+, ?\d+\]|yarn|(spark|k8s)://\S+|" + AS_CONFIGURED
_LOOPBACK = "127.0.0.1"
# A task has one core.
_EXECUTOR_ENVIRONMENT = {"WEKACLUST_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_started: dict[str, Any] = {}
_lock = threading.Lock()


def check_installation(master: str) -> None:
    if not re.fullmatch(_MASTER, master):
        raise OptionError(f"--spark takes a master such as 'local[*]', spark://HOST:7077 or yarn, not {shown(master)}.")
    if not find_spec("pyspark"):
        raise OptionError('--spark needs pyspark. In the folder of wekaclust, run: pip install ".[spark]"')
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=os.path.join(home, "bin") if home else None):
        raise OptionError("--spark needs Java 17 or later. Install it, and put it on PATH or name it in JAVA_HOME.")


def context_for(master: str) -> Any:
    with _lock:
        if not _started:
            with stage("Starting Spark"):
                _started[master] = _start(master)
        if master not in _started:
            raise OptionError(
                f"this process already uses the Spark master {next(iter(_started))}. It can have only one."
            )
        return _started[master]


@atexit.register
def stop() -> None:
    """This also deletes the blocks that the executors keep."""
    while _started:
        with suppress(Exception):  # Spark may be gone already
            _started.popitem()[1].stop()


def results(rdd: Any, function: Callable[[Any], T]) -> list[T]:
    """The function of each element, in order. Its notes and errors come out here, and its errors are not retried."""
    try:
        outcomes = rdd.map(partial(_attempt, function)).collect()
    except Exception as failure:
        raise DataError(f"Spark failed: {_cause(str(failure))}") from None
    for outcome, notes in outcomes:
        if isinstance(outcome, WekaclustError):
            raise outcome
        for text in notes:
            note(text)
    return [outcome for outcome, _ in outcomes]


def _attempt(function: Callable[[Any], T], element: Any) -> tuple[T | WekaclustError, list[str]]:
    from wekaclust.memory import keep_freed_memory

    keep_freed_memory()
    with collected_notes() as notes:
        try:
            return function(element), notes
        except WekaclustError as fault:
            return fault, notes


def _start(master: str) -> Any:
    from pyspark import SparkConf, SparkContext
    from pyspark.java_gateway import launch_gateway

    settings = {"spark.ui.showConsoleProgress": "false"}
    settings |= {f"spark.executorEnv.{name}": value for name, value in _EXECUTOR_ENVIRONMENT.items()}
    if master != AS_CONFIGURED:
        settings["spark.master"] = master
    if master.startswith("local"):
        settings |= {"spark.driver.host": _LOOPBACK, "spark.driver.bindAddress": _LOOPBACK, "spark.ui.enabled": "false"}
        defaults = {"SPARK_LOCAL_IP": _LOOPBACK, "SPARK_LOCAL_HOSTNAME": "localhost", "PYSPARK_PYTHON": sys.executable}
        os.environ.update(defaults | dict(os.environ))
    logging.getLogger().addHandler(logging.NullHandler())  # py4j would print a traceback on Ctrl-C
    path, on_interrupt = os.environ.get("WEKACLUST_SPARK_LOG"), signal.getsignal(signal.SIGINT)
    with failures_writing(path or "Spark's log"), open(path, "a+b") if path else tempfile.TemporaryFile() as log:
        try:
            gateway = SparkContext._gateway or launch_gateway(None, {"stdout": log, "stderr": log})
            SparkContext._ensure_initialized(gateway=gateway)
            conf = SparkConf().setIfMissing("spark.app.name", "wekaclust").setAll(list(settings.items()))
            return SparkContext(conf=conf)
        except Exception as failure:
            log.seek(0)
            cause = _cause(
                f"{log.read().decode(errors='replace')}\n{failure}" if "GATEWAY" in str(failure) else str(failure), 0
            )
            raise OptionError(f"Spark did not start on {master}: {cause}") from None
        finally:
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGINT, on_interrupt)  # pyspark's own breaks into the call under way


def _cause(trace: str, place: int = -1) -> str:
    """One line of a Java or Python trace."""
    if missing := re.search(r"No module named '([\w.]+)'", trace):
        return f"the executors' Python has no module {missing[1]}. Install wekaclust there, or set PYSPARK_PYTHON."
    lines = re.findall(r"[\w.]*(?:Error|Exception): [^\n]+", trace) or [" ".join(trace.split())]
    return f"{lines[place][:200].rstrip('.')}. Set WEKACLUST_SPARK_LOG to a file to keep Spark's log."
