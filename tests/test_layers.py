"""Imports go down the layers of docs/design.md, and a small run loads no heavy library."""

import ast
import subprocess
import sys

import pytest

from tests.support import IRIS, ROOT

LAYERS = [
    ["cli"],
    ["spark"],
    ["report"],
    ["evaluation"],
    ["clusterers"],
    ["filters", "distance"],
    ["data"],
    ["scheme"],
    ["compat"],
    ["jit"],
    ["files", "memory", "parallel", "progress"],
    ["arrays", "errors"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
PACKAGE = ROOT / "wekaclust"


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.split(".")


def test_imports_go_down():
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for top, *rest in imports_of(path) if not layer.startswith("__") else ():
            assert top not in ("click", "rich") or layer == "cli", path
            if top == "wekaclust" and rest and rest[0] != layer:
                assert DEPTH[rest[0]] > DEPTH[layer], (path, rest)


@pytest.mark.parametrize("scheme", ["SimpleKMeans", "Canopy", "FarthestFirst"])
def test_a_small_run_loads_no_heavy_library(scheme):
    program = "import sys; from wekaclust.cli.app import execute; execute(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", program, scheme, "-N", "3", "-t", IRIS, "-c", "last"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Incorrectly clustered" in output
    assert {"scipy", "numba", "llvmlite", "pyarrow", "rich", "matplotlib", "pyspark"}.isdisjoint(
        output.splitlines()[-1].split()
    )
