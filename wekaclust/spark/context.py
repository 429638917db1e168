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
from typing import IO, Any, TypeVar

from wekaclust.errors import DataError, OptionError, WekaclustError, shown
from wekaclust.files import failures_writing
from wekaclust.progress import collected_notes, note, stage

T = TypeVar("T")

AS_CONFIGURED = "default"  # leaves the master to spark-submit or to Spark's own settings
_MASTER = r"local(\[(\d+|\*)(, ?\d+)?\])?|local-cluster\[\d+, ?\d+, ?\d+\]|yarn|(spark|k8s)://\S+|" + AS_CONFIGURED
_LOOPBACK = "127.0.0.1"
# Spark gives a task one core, so more threads would only compete with the other tasks.
_EXECUTOR_ENVIRONMENT = {"WEKACLUST_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_started: dict[str, Any] = {}  # at most one SparkContext, by its master
_lock = threading.Lock()


def check_installation(master: str) -> None:
    if not re.fullmatch(_MASTER, master):
        raise OptionError(f"--spark takes a master such as 'local[*]', spark://HOST:7077 or yarn, not {shown(master)}.")
    if not find_spec("pyspark"):
        raise OptionError('--spark needs pyspark. In the folder of wekaclust, run: pip install ".[spark]"')
    home = os.environ.get("JAVA_HOME")
    search_path = os.path.join(home, "bin") if home else None
    if not shutil.which("java", path=search_path):
        raise OptionError("--spark needs Java 17 or later. Install it, and put it on PATH or name it in JAVA_HOME.")


def context_for(master: str) -> Any:
    """The process's SparkContext, which the first call starts."""
    with _lock:
        if not _started:
            with stage("Starting Spark"):
                _started[master] = _start(master)
        if master not in _started:
            in_use = next(iter(_started))
            raise OptionError(f"this process already uses the Spark master {in_use}. It can have only one.")
        return _started[master]


@atexit.register
def stop() -> None:
    """Stop Spark, which also deletes the partitions that the executors have stored."""
    while _started:
        _, context = _started.popitem()
        with suppress(Exception):  # Spark may be gone already
            context.stop()


def results(rdd: Any, function: Callable[[Any], T]) -> list[T]:
    """Call the function with each element on the executors, and return the results in order.

    Its notes and its `WekaclustError`s come out on the driver. They travel as results, so Spark does not retry them.
    """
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

    settings = _settings(master)
    if master.startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", _LOOPBACK)
        os.environ.setdefault("SPARK_LOCAL_HOSTNAME", "localhost")
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    logging.getLogger().addHandler(logging.NullHandler())  # py4j would print a traceback on Ctrl-C
    log_path = os.environ.get("WEKACLUST_SPARK_LOG")
    on_interrupt = signal.getsignal(signal.SIGINT)
    with failures_writing(log_path or "Spark's log"), _open_log(log_path) as log:
        try:
            # Launched here, so that Java writes to the log and not into the report.
            gateway = SparkContext._gateway or launch_gateway(None, {"stdout": log, "stderr": log})
            SparkContext._ensure_initialized(gateway=gateway)
            conf = SparkConf()
            conf.setIfMissing("spark.app.name", "wekaclust")
            conf.setAll(list(settings.items()))
            return SparkContext(conf=conf)
        except Exception as failure:
            trace = str(failure)
            if "GATEWAY" in trace:  # Java ended at once, and only its log says why
                log.seek(0)
                trace = f"{log.read().decode(errors='replace')}\n{trace}"
            raise OptionError(f"Spark did not start on {master}: {_cause(trace, 0)}") from None
        finally:
            # pyspark installs a handler that calls Java in the middle of the interrupted call.
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGINT, on_interrupt)


def _settings(master: str) -> dict[str, str]:
    settings = {"spark.ui.showConsoleProgress": "false"}
    for name, value in _EXECUTOR_ENVIRONMENT.items():
        settings[f"spark.executorEnv.{name}"] = value
    if master != AS_CONFIGURED:
        settings["spark.master"] = master
    if master.startswith("local"):  # a run on one machine opens no port to the network
        settings["spark.driver.host"] = _LOOPBACK
        settings["spark.driver.bindAddress"] = _LOOPBACK
        settings["spark.ui.enabled"] = "false"
    return settings


def _open_log(path: str | None) -> IO[bytes]:
    if path:
        return open(path, "a+b")
    return tempfile.TemporaryFile()


def _cause(trace: str, place: int = -1) -> str:
    """A one-line message for a Java or Python trace. `place` chooses among the exceptions that it names."""
    if missing := re.search(r"No module named '([\w.]+)'", trace):
        return f"the executors' Python has no module {missing[1]}. Install wekaclust there, or set PYSPARK_PYTHON."
    exceptions = re.findall(r"[\w.]*(?:Error|Exception): [^\n]+", trace)
    line = exceptions[place] if exceptions else " ".join(trace.split())
    return f"{line[:200].rstrip('.')}. Set WEKACLUST_SPARK_LOG to a file to keep Spark's log."
