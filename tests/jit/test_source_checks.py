"""Every kernel in the package passes the source checks, and each mistake that they exist for is refused."""

import importlib
import re
import runpy
import textwrap

import numpy as np
import pytest

from tests.support import ROOT
from wekaclust.jit import distinct, inlining, kernel, lanes
from wekaclust.jit.source_checks import check_kernel

PROGRAM = """
import math
import numpy as np
from wekaclust import jit
from wekaclust.jit import distinct, inline, lanes, unsigned, where

LIST = [1]
WRITABLE = np.zeros(1)
READ_ONLY = np.frombuffer(b"ab", np.uint8)
PAIR = (1, 2.0)
PAIR_WITH_LIST = (1, LIST)

class Settings:
    LIMIT = 1

def ordinary(): return 1

@inline
def reads_list(): return LIST[0]

@inline
def takes_list(steps=LIST): return steps[0]

@inline
def add_at(target, place, amount): target[place] += amount

@inline
def read_at(target, place): return target[place]

def function(sums, grid, labels, values, totals):
    row = grid[0]
    first, second = totals
    for i in lanes(len(labels)):
{}
"""


@pytest.fixture
def check_loop(tmp_path):
    """Call with the body of a loop over lanes."""
    before = set(inlining.INLINED)

    def check(body):
        path = tmp_path / "program.py"
        path.write_text(PROGRAM.format(textwrap.indent(body, " " * 8)))
        check_kernel(runpy.run_path(str(path))["function"])

    yield check
    inlining.INLINED.intersection_update(before)


def test_every_kernel_and_inline_function_of_the_package_passes():
    checked = 0
    declared = 0
    for path in (ROOT / "wekaclust").rglob("*.py"):
        count = len(re.findall(r"(?m)^ *@(?:jit\.)?(?:kernel|inline)$", path.read_text(encoding="utf-8")))
        if not count:
            continue
        declared += count
        module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
        functions = {value.function for value in vars(module).values() if isinstance(value, kernel)}
        for function in functions | inlining.INLINED:
            if function.__module__ == module.__name__:
                check_kernel(function)
                checked += 1
    assert checked == declared > 100


@pytest.mark.parametrize(
    "body",
    [
        "sums[labels[i]] += values[i]",
        "sums[unsigned(labels[i])] *= 2",
        "grid[0, labels[i]] -= 1",
        "grid[labels[i]][0] -= 1",
        "totals.sums[labels[i]] += 1",
        "sums[labels[i]] = sums[labels[i]] + values[i]",
        "label = labels[i]\nslot = 2 * label\nsums[slot] += 1",
        "label, value = labels[i], values[i]\nsums[label] += value",
        "old = sums[labels[i]]\nsums[labels[i]] = where(values[i] < old, values[i], old)",
        "row[labels[i]] = grid[0, labels[i]] + 1",
        "first[labels[i]] += 1",
        "sums[i] = sums[labels[i]]",
        "add_at(sums, labels[i], values[i])",
        "add_at(sums, amount=1, place=labels[i])",
        "sums[labels[i]] = read_at(sums, labels[i]) + 1",
        "pass\nfor j in jit.lanes(3):\n    sums[labels[j]] += 1",
    ],
)
def test_an_update_through_an_index_array_is_refused(body, check_loop):
    with pytest.raises(TypeError, match=r"program.py, line \d+: function updates `[\w.]+` through an index array"):
        check_loop(body)


@pytest.mark.parametrize(
    "body",
    [
        "sums[i] += values[labels[i]]",
        "grid[labels[0], unsigned(i)] += 1",
        "sums[labels[i]] = values[i]",
        "first[labels[i]] = second[labels[i]]",
        "sums[unsigned(distinct(labels[i]))] += values[i]",
        "add_at(sums, i, values[labels[i]])",
        "sums[i] = PAIR[1] + READ_ONLY[0] + math.inf + np.floor(abs(jit.exp(values[i])))",
    ],
)
def test_loops_that_run_alike_in_both_forms_pass(body, check_loop):
    check_loop(body)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("LIST[0]", "function reads `LIST`, a list"),
        ("WRITABLE[0]", "reads `WRITABLE`"),
        ("PAIR_WITH_LIST[0]", "reads `PAIR_WITH_LIST`"),
        ("Settings.LIMIT", "reads `Settings`"),
        ("ordinary()", "reads `ordinary`, a function"),
        ("jit.inlining.INLINED", "reads `jit.inlining.INLINED`, a set"),
        ("read_at(math, 0)", "reads `math`, a module"),
        ("(lambda: LIST[0])()", "reads `LIST`"),
        ("reads_list()", "reads_list reads `LIST`"),
        ("takes_list()", "takes_list has a default argument"),
    ],
)
def test_a_value_outside_the_cache_key_is_refused(expression, message, check_loop):
    with pytest.raises(TypeError, match=message):
        check_loop(f"sums[i] = {expression}")


@kernel
def _count_labels(labels: np.ndarray, counts: np.ndarray) -> None:
    for i in lanes(len(labels)):
        counts[labels[i]] += 1


@kernel
def _count_distinct_labels(labels: np.ndarray, counts: np.ndarray) -> None:
    for i in lanes(len(labels)):
        counts[distinct(labels[i])] += 1


def test_a_kernel_is_checked_before_it_is_compiled(compiled):
    with pytest.raises(TypeError, match="_count_labels updates `counts`"):
        _count_labels.run(1, np.array([0, 0]), np.zeros(1))


def test_distinct_indices_may_be_updated(both_forms):
    counts = np.ones(3)
    _count_distinct_labels.run(1, np.array([2, 0]), counts)
    assert counts.tolist() == [2, 1, 2]


def test_the_plain_form_refuses_a_repeated_index_that_was_declared_distinct():
    with pytest.raises(ValueError, match="declared distinct"):
        _count_distinct_labels.function(np.array([0, 0]), np.zeros(1))
