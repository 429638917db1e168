"""Every record that a model file can hold: its tag, where its class is now, and the shapes of its arrays.

A file has only the tags, so a class may move or be renamed if its line here follows it. Tags and the names of fields
never change without a migration.

A shape has a word for each dimension. The same word is the same size throughout one model, in which `k` is the number
of clusters and `d` that of attributes. `<k` at the end says that the values are indices below `k`, or -1.
"""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from types import MappingProxyType
from typing import Any, NamedTuple

Shapes = Mapping[str, str]


class Stored(NamedTuple):
    home: str  # module:class, within the package
    shapes: Shapes = MappingProxyType({})  # by the path of fields that leads to the array


def _under(field: str, shapes: Shapes) -> Shapes:
    return {f"{field}.{path}": shape for path, shape in shapes.items()}


def _centre_columns(field: str, count: str) -> Shapes:
    by_attribute = dict.fromkeys(["centres", "deviations", "totals.sums", "totals.present"], f"{count} d")
    return _under(field, {**by_attribute, "totals.sizes": count, "totals.counts": f"{count} slots"})


def _model(home: str, *shapes: Shapes) -> Stored:
    return Stored(home, {"labels": "rows <k", **{path: shape for each in shapes for path, shape in each.items()}})


_FILLS = {"fills.values": "d"}
_SPACE = _under("space.axes", dict.fromkeys(["columns", "is_nominal", "origin", "scale", "bottom", "top"], "axes"))
_CENTRES = {**_FILLS, **_SPACE, **_centre_columns("clusters", "k"), **_centre_columns("full_data", "1")}
_TREE = {
    **_SPACE,
    "training": "rows d",
    "tree.leaf_count": "rows",
    **_under("tree", dict.fromkeys(["left", "right", "heights", "right_heights"], "merges")),
}
_CORE_ROWS = {**_FILLS, **_SPACE, "rows": "rows d", "is_core": "rows"}
_MARKS = {"marks": "marks axes", "mark_labels": "marks <k"}
_GRID = {**_CENTRES, **_under("regions", {"cells": "cells axes", "values": "cells", "labels": "cells <k"})}
_DENSITIES = {
    **_FILLS,
    **_under("densities", {"priors": "k", "counts": "k slots", "totals": "k nominal"}),
    **_under("densities", dict.fromkeys(["means", "deviations"], "k numeric")),
}

RECORDS = {
    "saved model": Stored("model_file.saved:SavedModel"),
    # Models
    "agnes": _model("clusterers.agnes:AGNESModel", _TREE, _FILLS),
    "birch": _model(
        "clusterers.birch.scheme:BIRCHModel",
        _CENTRES,
        _under("entries", {"counts": "entries", "means": "entries axes", "squares": "entries"}),
        {"entry_labels": "entries <k"},
    ),
    "bisecting k-means": _model(
        "clusterers.bisecting:BisectingModel",
        _CENTRES,
        _under("splits", {"parents": "splits <k", "centres": "splits 2 d", "gains": "splits"}),
    ),
    "canopy": _model("clusterers.canopy.scheme:CanopyModel", _FILLS, _SPACE, {"centres": "k d"}),
    "cascade": _model("clusterers.cascade:CascadeModel", {"mean_scores": "tried"}),
    "chameleon": _model("clusterers.chameleon.scheme:CHAMELEONModel", _CENTRES, _MARKS),
    "classic k-means": _model(
        "clusterers.classic_kmeans.scheme:ClassicModel",
        _CENTRES,
        _under("start", {"centres": "starts d", "rows": "starts", "cut_indices": "cuts"}),
    ),
    "clique": _model("clusterers.clique.scheme:CLIQUEModel", _CENTRES),
    "clope": _model(
        "clusterers.clope.scheme:CLOPEModel",
        _under("histograms", dict.fromkeys(["sizes", "areas", "widths"], "k")),
        _under("histograms", {"starts": "items", "ends": "items", "holders": "pairs <k", "counts": "pairs"}),
    ),
    "cobweb": _model(
        "clusterers.cobweb.scheme:CobwebModel",
        _under("tree", {"parents": "k", "sizes": "k", "tallies": "k width"}),
        {"layout.width": "width", "saved": "rows d", "members": "members <rows"},
    ),
    "cure": _model("clusterers.cure:CUREModel", _CENTRES, _MARKS),
    "dbscan": _model("clusterers.dbscan.scheme:DBSCANModel", _CORE_ROWS),
    "denclue": _model(
        "clusterers.denclue:DENCLUEModel", _CENTRES, {"sample": "sample axes", "sample_labels": "sample <k"}
    ),
    "density based": _model("clusterers.density_based:DensityBasedModel", _DENSITIES),
    "diana": _model("clusterers.diana.scheme:DIANAModel", _TREE, _FILLS),
    "em": _model("clusterers.em.scheme:EMModel", _DENSITIES),
    "farthest first": _model("clusterers.farthest_first:FarthestFirstModel", _FILLS, _SPACE, {"centres": "k d"}),
    "filtered": _model("clusterers.filtered:FilteredModel"),
    "gaussian mixture": _model(
        "clusterers.gaussian.scheme:GaussianModel", _FILLS, {"mixture.weights": "k", "mixture.means": "k d"}
    ),
    "hierarchical": _model("clusterers.hierarchical:HierarchicalModel", _TREE),
    "k-means": _model("clusterers.kmeans.scheme:KMeansModel", _CENTRES, {"starts": "starts d"}),
    "lda": _model("clusterers.lda.scheme:LDAModel", {"topics": "k d", "weights": "k"}),
    "medoids": _model("fitting.medoids:MedoidModel", _CENTRES, {"medoid_rows": "k <rows"}),
    "optics": _model(
        "clusterers.optics.scheme:OPTICSModel",
        _CORE_ROWS,
        {"order": "rows <rows", "core_distances": "rows", "reachabilities": "rows"},
    ),
    "sib": _model(
        "clusterers.sib.scheme:SIBModel", dict.fromkeys(["sizes", "printed_priors", "priors"], "k"), {"profiles": "k d"}
    ),
    "som": _model(
        "clusterers.som:SOMModel",
        _CENTRES,
        {"lattice": "down across axes", "hits": "down across", "unit_labels": "units <k"},
    ),
    "sting": _model(
        "clusterers.sting:STINGModel",
        _GRID,
        _under("summaries", dict.fromkeys(["means", "squares", "lowest", "highest"], "k axes")),
        {"summaries.counts": "k", "descent": "layers 3"},
    ),
    "wavecluster": _model("clusterers.wavecluster:WaveModel", _GRID),
    "x-means": _model("clusterers.xmeans.scheme:XMeansModel", _FILLS, _SPACE, {"centres": "k d"}),
    # What filters learn
    "binning": Stored("filters.discretize:Binning"),
    "chain": Stored("filters.multi:Chain"),
    "cluster column": Stored("clusterers.cluster_filters:ClusterColumn"),
    "filling": Stored("filters.replace_missing:Filling", {"fills.values": "columns"}),
    "indicators": Stored("filters.binary:Indicators"),
    "labelling": Stored("filters.nominal:Labelling"),
    "memberships": Stored("clusterers.cluster_filters:Memberships"),
    "projection": Stored(
        "filters.components:Projection", {"vectors": "columns components", "components": "components"}
    ),
    "scaling": Stored("filters.scaling:Scaling", dict.fromkeys(["is_scaled", "origin", "width"], "columns")),
    "selection": Stored("filters.remove:Selection"),
    "unchanged": Stored("filters.base:Transform"),
    "word vectors": Stored("filters.word_vector:WordVectors", dict.fromkeys(["words", "names", "rarities"], "words")),
    # Parts of both
    "attribute": Stored("data.dataset:Attribute"),
    "axes": Stored("geometry.blocks:Axes"),
    "birch features": Stored("clusterers.birch.feature_tree:Features"),
    "bisecting splits": Stored("clusterers.bisecting:Splits"),
    "centre columns": Stored("fitting.centre_table:Columns"),
    "classic start": Stored("clusterers.classic_kmeans.scheme:Start"),
    "clique cluster": Stored("clusterers.clique.search:Cluster"),
    "clope histograms": Stored("clusterers.clope.passes:Histograms"),
    "concept tree": Stored("clusterers.cobweb.concept_tree:ConceptTree"),
    "cobweb layout": Stored("clusterers.cobweb.utility:TallyLayout"),
    "covariance form": Stored("clusterers.gaussian.steps:Form"),
    "dendrogram": Stored("linkage.dendrogram:Dendrogram"),
    "densities": Stored("fitting.densities:Densities"),
    "fills": Stored("filters.missing:Fills"),
    "gaussian candidate": Stored("clusterers.gaussian.scheme:Candidate"),
    "gaussian parameters": Stored("clusterers.gaussian.steps:Parameters"),
    "grid regions": Stored("fitting.grid:Regions"),
    "notation": Stored("data.dataset:Notation"),
    "rows": Stored(
        "data.dataset:Dataset",
        {"attributes": "columns", "cells": "rows columns", "weights": "rows", "written_sparse": "rows"},
    ),
    "space": Stored("geometry.space:Space"),
    "sparse rows": Stored(
        "data.sparse:SparseRows",
        {"width": "width", "starts": "ends", "columns": "entries <width", "entries": "entries"},
    ),
    "sting summaries": Stored("clusterers.sting:Summaries"),
    "tally": Stored("data.statistics:Tally"),
    "x-means counters": Stored("clusterers.xmeans.search:Counters"),
}
_TAGS = {record.home: tag for tag, record in RECORDS.items()}


@cache
def class_of(tag: str) -> Any:
    """Nothing but these classes is ever imported or built for a file."""
    if tag not in RECORDS:
        raise TypeError(f"{tag} is no part of a model")
    module, _, name = RECORDS[tag].home.partition(":")
    return getattr(import_module(f"wekaclust.{module}"), name)


def tag_of(record: object) -> str:
    record_type = type(record)
    return _TAGS[f"{record_type.__module__.removeprefix('wekaclust.')}:{record_type.__name__}"]
