"""Loops written once, which run as plain Python on small inputs and as machine code on large ones."""

from wekaclust.jit.inlining import inline
from wekaclust.jit.kernels import Task, expect_steps, kernel
from wekaclust.jit.lanewise import (
    aligned_zeros,
    as_index,
    distinct,
    exp,
    lanes,
    log,
    power,
    prefetch,
    sqrt,
    unsigned,
    where,
)

__all__ = [
    "Task",
    "aligned_zeros",
    "as_index",
    "distinct",
    "exp",
    "expect_steps",
    "inline",
    "kernel",
    "lanes",
    "log",
    "power",
    "prefetch",
    "sqrt",
    "unsigned",
    "where",
]
