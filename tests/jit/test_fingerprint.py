"""The cache key changes with every value that a kernel reads, and with nothing else."""

from types import ModuleType

import numpy as np
import pytest

from wekaclust import jit
from wekaclust.jit import inlining
from wekaclust.jit.fingerprint import fingerprint

# Each defines `function`, with a place for one number.
PROGRAMS = {
    "number": "LIMIT = {}\ndef function(x): return x + LIMIT",
    "numpy scalar": "LIMIT = np.uint8({})\ndef function(x): return x + LIMIT",
    "tuple": "STEPS = (0, (1, {}))\ndef function(x): return x + STEPS[1][1]",
    "long array": "TABLE = np.zeros(9999); TABLE[5000] = {}; TABLE.flags.writeable = False\n"
    "def function(x): return TABLE[x]",
    "module constant": "other.LIMIT = {}\ndef function(x): return x + other.LIMIT",
    "submodule constant": "other.inner = Module('inner'); other.inner.other = other; other.inner.LIMIT = {}\n"
    "def function(x): return x + other.inner.LIMIT",
    "module function": "other.step = jit.inline(lambda x: x + {})\ndef function(x): return other.step(x)",
    "global of a callee": "STEPS = ({},)\nstep = jit.inline(lambda x: x + STEPS[0])\ndef function(x): return step(x)",
    "library function": "step = (None, jit.exp, jit.log)[{}]\ndef function(x): return step(x)",
    "ufunc": "step = (None, np.floor, np.ceil)[{}]\ndef function(x): return step(x)",
    "second name of a callee": "a = jit.inline(lambda: 1); b = jit.inline(lambda: 2); c = (None, a, b)[{}]\n"
    "def function(): return a() + b() + c()",
    "constant of an inner function": "def function(x): return (lambda: x + {})()",
    "global of an inner function": "LIMIT = {}\ndef function(x): return (lambda: x + LIMIT)()",
    "closure": "def make(limit): return lambda x: x + limit\nfunction = make({})",
    "default": "def function(x, step={}): return x + step",
    "keyword default": "def function(x, *, step={}): return x + step",
}


@pytest.fixture(autouse=True)
def forget_inline_functions():
    before = set(inlining.INLINED)
    yield
    inlining.INLINED.intersection_update(before)


def fingerprint_of(program):
    namespace = {"np": np, "jit": jit, "Module": ModuleType, "other": ModuleType("other")}
    exec(program, namespace)
    return fingerprint(namespace["function"])


@pytest.mark.parametrize("program", PROGRAMS.values(), ids=PROGRAMS)
def test_the_key_follows_each_value_that_is_read(program):
    first = fingerprint_of(program.format(1))
    assert fingerprint_of("\n" + program.format(1)) == first
    assert fingerprint_of(program.format(2)) != first


def test_the_key_ignores_values_that_are_not_read():
    program = "UNREAD = other.UNREAD = {}\nother.LIMIT = 1\ndef function(x): return x + other.LIMIT"
    assert fingerprint_of(program.format(1)) == fingerprint_of(program.format(2))
