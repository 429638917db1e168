"""Weka's clusterers and reports, byte for byte, without Java.

>>> import wekaclust
>>> data = wekaclust.read("fixtures/iris.arff")
>>> result = wekaclust.run("SimpleKMeans -N 3", data, class_attribute="class")
>>> report = wekaclust.render(result)
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wekaclust.analysis.indices import measure
    from wekaclust.data.dataset import Attribute, Dataset
    from wekaclust.data.reading import read
    from wekaclust.errors import DataError, OptionError, WekaclustError
    from wekaclust.evaluation.modes import Run, apply, run
    from wekaclust.fitting.base import Clusterer, Model, parse
    from wekaclust.model_file.archive import load_model, save_model
    from wekaclust.report.assignments import save_assignments
    from wekaclust.report.explorer import render

__version__ = "0.1.0"
__all__ = [
    "Attribute",
    "Clusterer",
    "DataError",
    "Dataset",
    "Model",
    "OptionError",
    "Run",
    "WekaclustError",
    "apply",
    "load_model",
    "measure",
    "parse",
    "read",
    "render",
    "run",
    "save_assignments",
    "save_model",
]

# Names load on first use: the command line has to configure numpy before anything imports it.
_HOMES = {
    "fitting.base": ("Clusterer", "Model", "parse"),
    "model_file.archive": ("load_model", "save_model"),
    "data.dataset": ("Attribute", "Dataset"),
    "data.reading": ("read",),
    "errors": ("DataError", "OptionError", "WekaclustError"),
    "analysis.indices": ("measure",),
    "evaluation.modes": ("Run", "apply", "run"),
    "report.assignments": ("save_assignments",),
    "report.explorer": ("render",),
}

if not TYPE_CHECKING:

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"wekaclust.{home}"), name)
        raise AttributeError(f"module 'wekaclust' has no attribute {name!r}")
