"""Imports go down the layers of docs/design.md and never in a circle, and a small run loads no heavy library."""

import ast
import graphlib
import subprocess
import sys
from functools import cache

import pytest

from tests.support import IRIS, ROOT

LAYERS = [
    ["cli"],
    ["spark", "verify"],
    ["report"],
    ["analysis"],
    ["evaluation"],
    ["clusterers"],
    ["model_file"],
    ["fitting"],
    ["linkage"],
    ["filters", "geometry"],
    ["data"],
    ["scheme", "text"],
    ["compat"],
    ["jit"],
    ["work"],
    ["files", "memory", "parallel", "progress"],
    ["arrays", "errors"],
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
PACKAGE = ROOT / "wekaclust"


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


@cache
def imports():
    """What each module imports, also inside functions and for type checking."""
    paths = {module_name(path): path for path in PACKAGE.rglob("*.py")}
    found = {}
    for module, path in paths.items():
        found[module] = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                found[module].update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                inner = (f"{node.module}.{alias.name}" for alias in node.names)
                found[module].update(name if name in paths else node.module for name in inner)
    return {module: names for module, names in found.items() if module not in ("wekaclust", "wekaclust.__main__")}


def own_imports():
    """As pairs of names split at the dots, without the package's."""
    for module, names in imports().items():
        for name in names:
            if name.startswith("wekaclust."):
                yield module.split(".")[1:], name.split(".")[1:]


def test_imports_go_down():
    upward = [pair for pair in own_imports() if pair[0][0] != pair[1][0] and DEPTH[pair[1][0]] <= DEPTH[pair[0][0]]]
    assert upward == []


def test_only_the_command_line_imports_its_libraries():
    for module, names in imports().items():
        assert module.startswith("wekaclust.cli") or {"click", "rich"}.isdisjoint(name.split(".")[0] for name in names)


def test_a_method_imports_no_other_but_k_means():
    between_methods = [pair for pair in own_imports() if pair[0][0] == pair[1][0] == "clusterers"]
    assert [pair for pair in between_methods if pair[1][1] not in (pair[0][1], "kmeans")] == []


def test_no_files_import_each_other():
    graphlib.TopologicalSorter(imports()).prepare()  # raises with the circle, if there is one


def test_only_geometry_knows_a_distances_code():
    for path in PACKAGE.rglob("*.py"):
        if path.parent.name != "geometry":
            nodes = ast.walk(ast.parse(path.read_bytes()))
            assert not any(isinstance(node, ast.Attribute) and node.attr == "metric" for node in nodes), path


@pytest.mark.parametrize("scheme", ["SimpleKMeans", "Canopy", "FarthestFirst"])
def test_a_small_run_loads_no_heavy_library(scheme):
    program = "import sys; from wekaclust.cli.app import execute; execute(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", program, scheme, "-N", "3", "-t", IRIS, "-c", "last"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Incorrectly clustered" in output
    assert {"scipy", "numba", "llvmlite", "pyarrow", "rich", "matplotlib", "pyspark"}.isdisjoint(
        output.splitlines()[-1].split()
    )
