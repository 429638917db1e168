import math

import pytest

from wekaclust import parallel, work
from wekaclust.jit import kernels


@pytest.fixture(scope="session", autouse=True)
def own_cache(request):
    """Machine code goes into pytest's cache folder, never into the user's. Later runs of the tests reuse it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WEKACLUST_CACHE", str(request.config.cache.mkdir("machine-code")))
        yield


def use_form(monkeypatch, form):
    steps = math.inf if form == "plain" else 0
    monkeypatch.setattr(kernels, "STEPS_BEFORE_LOADING", steps)
    monkeypatch.setattr(kernels, "STEPS_BEFORE_COMPILING", steps)


@pytest.fixture(params=["plain", "compiled"])
def both_forms(request, monkeypatch):
    """Runs a test with kernels as plain Python, and again as machine code."""
    use_form(monkeypatch, request.param)


@pytest.fixture
def compiled(monkeypatch):
    use_form(monkeypatch, "compiled")


@pytest.fixture
def threads(monkeypatch):
    """Call with a number of threads, which even small inputs are then split between."""
    monkeypatch.setattr(parallel, "OPERATIONS_PER_SHARE", 1)
    return lambda count: monkeypatch.setenv("WEKACLUST_THREADS", str(count))


@pytest.fixture
def small_pieces(monkeypatch):
    """Cuts even a small input into many calls, blocks and buffers. No result may depend on their sizes."""
    monkeypatch.setattr(work, "OPERATIONS_PER_CALL", 9000)
    monkeypatch.setattr(work, "CELLS_IN_CACHE", 200)
    monkeypatch.setattr(work, "CELLS_PER_BUFFER", 500)
