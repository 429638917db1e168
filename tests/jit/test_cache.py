import os
import subprocess
import sys

import numpy as np
import pytest

from tests.support import ROOT
from wekaclust.jit import kernel

CALLEE = "from wekaclust.jit import inline\n@inline\ndef step(x): return x + {}\n"
CALLEE_WITH_GLOBALS = """
import numpy as np
from wekaclust.jit import inline
STEPS = ({},)
TABLE = np.zeros(1, dtype=np.int64)
TABLE.flags.writeable = False
@inline
def step(x):
    def inner(y): return y + STEPS[0] + TABLE[0]
    return inner(x)
"""
CALLER = """
import sys
from callee import step
from wekaclust.jit import kernel
@kernel
def stepped(x: int) -> int: return step(x)
print(stepped.run(10**9, 1), "numba" in sys.modules)
assert ("wekaclust.jit.source_checks" in sys.modules) == ("numba" in sys.modules)
"""


@pytest.fixture
def call(tmp_path):
    def call(step, cache=tmp_path / "cache", callee=CALLEE):
        (tmp_path / "callee.py").write_text(callee.format(step))
        (tmp_path / "caller.py").write_text(CALLER)
        environment = {**os.environ, "WEKACLUST_CACHE": str(cache), "PYTHONPATH": str(ROOT)}
        done = subprocess.run([sys.executable, "-B", tmp_path / "caller.py"], env=environment, capture_output=True)
        assert done.stderr == b""
        return done.stdout.decode().strip()

    return call


def test_stored_code_runs_without_numba_until_it_is_stale_or_damaged(call, tmp_path):
    assert [call(1), call(1)] == ["2 True", "2 False"]
    (stored,) = (tmp_path / "cache").iterdir()
    stored.write_bytes(stored.read_bytes()[:-50])
    assert [call(1), call(5)] == ["2 True", "6 True"]


def test_stored_code_is_stale_once_a_tuple_in_an_inner_function_changes(call):
    printed = [call(step, callee=CALLEE_WITH_GLOBALS) for step in (1, 1, 5)]
    assert printed == ["2 True", "2 False", "6 True"]


def test_a_cache_that_cannot_be_written_is_done_without(call, tmp_path):
    assert call(1, cache=tmp_path / "caller.py" / "impossible") == "2 True"


@kernel
def _first(values: np.ndarray) -> int:
    return int(values[0])


def test_machine_code_refuses_a_strided_array(compiled):
    with pytest.raises(TypeError, match="C-contiguous"):
        _first.run(1, np.arange(9)[::2])
