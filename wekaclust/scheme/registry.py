"""Every scheme's full name and module. Strings only, so that nothing loads until it is named."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from wekaclust.errors import OptionError, shown, suggestion

CLUSTERER, FILTER, DISTANCE = "clusterer", "filter", "distance"
TOKENIZER, STEMMER, STOPWORDS = "tokenizer", "stemmer", "stop word list"
_ATTRIBUTE = "weka.filters.unsupervised.attribute."

SCHEMES = {
    CLUSTERER: {
        "weka.clusterers.SimpleKMeans": "clusterers.partition.kmeans",
        "weka.clusterers.EM": "clusterers.mixture.em",
        "weka.clusterers.Canopy": "clusterers.partition.canopy",
        "weka.clusterers.FarthestFirst": "clusterers.partition.farthest_first",
        "weka.clusterers.HierarchicalClusterer": "clusterers.hierarchy.hierarchical",
        "weka.clusterers.Cobweb": "clusterers.hierarchy.cobweb",
        "weka.clusterers.DBSCAN": "clusterers.density.dbscan",
        "weka.clusterers.OPTICS": "clusterers.density.optics",
        "weka.clusterers.XMeans": "clusterers.partition.xmeans",
        "weka.clusterers.CascadeSimpleKMeans": "clusterers.partition.cascade",
        "weka.clusterers.sIB": "clusterers.partition.sib",
        "weka.clusterers.CLOPE": "clusterers.partition.clope",
        "weka.clusterers.MakeDensityBasedClusterer": "clusterers.meta.density_based",
        "weka.clusterers.FilteredClusterer": "clusterers.meta.filtered",
        "wekaclust.clusterers.ClassicKMeans": "clusterers.partition.classic",
        "wekaclust.clusterers.BisectingKMeans": "clusterers.partition.bisecting",
        "wekaclust.clusterers.KMedoids": "clusterers.medoids.kmedoids",
        "wekaclust.clusterers.CLARANS": "clusterers.medoids.clarans",
        "wekaclust.clusterers.AGNES": "clusterers.hierarchy.agnes",
        "wekaclust.clusterers.DIANA": "clusterers.hierarchy.diana",
        "wekaclust.clusterers.GaussianMixture": "clusterers.mixture.gaussian",
        "wekaclust.clusterers.LDA": "clusterers.mixture.lda",
        "wekaclust.clusterers.SOM": "clusterers.partition.som",
        "wekaclust.clusterers.BIRCH": "clusterers.hierarchy.birch",
        "wekaclust.clusterers.CURE": "clusterers.hierarchy.cure",
        "wekaclust.clusterers.CHAMELEON": "clusterers.hierarchy.chameleon",
        "wekaclust.clusterers.DENCLUE": "clusterers.density.denclue",
        "wekaclust.clusterers.STING": "clusterers.grid.sting",
        "wekaclust.clusterers.WaveCluster": "clusterers.grid.wavecluster",
        "wekaclust.clusterers.CLIQUE": "clusterers.grid.clique",
    },
    FILTER: {
        "weka.filters.AllFilter": "filters.multi",
        "weka.filters.MultiFilter": "filters.multi",
        _ATTRIBUTE + "Remove": "filters.remove",
        _ATTRIBUTE + "RemoveType": "filters.remove",
        _ATTRIBUTE + "RemoveUseless": "filters.remove",
        "weka.filters.unsupervised.instance.RemoveDuplicates": "filters.duplicates",
        _ATTRIBUTE + "Normalize": "filters.scaling",
        _ATTRIBUTE + "Standardize": "filters.scaling",
        _ATTRIBUTE + "Center": "filters.scaling",
        _ATTRIBUTE + "ReplaceMissingValues": "filters.replace_missing",
        _ATTRIBUTE + "NominalToBinary": "filters.binary",
        _ATTRIBUTE + "NumericToNominal": "filters.nominal",
        _ATTRIBUTE + "StringToNominal": "filters.nominal",
        _ATTRIBUTE + "Discretize": "filters.discretize",
        _ATTRIBUTE + "PrincipalComponents": "filters.components",
        _ATTRIBUTE + "StringToWordVector": "filters.word_vector",
        _ATTRIBUTE + "AddCluster": "clusterers.meta.cluster_filters",
        _ATTRIBUTE + "ClusterMembership": "clusterers.meta.cluster_filters",
    },
    DISTANCE: {
        "weka.core.EuclideanDistance": "distance.functions",
        "weka.core.ManhattanDistance": "distance.functions",
        "weka.core.ChebyshevDistance": "distance.functions",
        "weka.core.MinkowskiDistance": "distance.functions",
        "wekaclust.core.SquaredEuclideanDistance": "distance.functions",
    },
    TOKENIZER: {
        "weka.core.tokenizers.WordTokenizer": "filters.tokens",
        "weka.core.tokenizers.AlphabeticTokenizer": "filters.tokens",
        "weka.core.tokenizers.NGramTokenizer": "filters.tokens",
        "weka.core.tokenizers.CharacterNGramTokenizer": "filters.tokens",
    },
    STEMMER: {"weka.core.stemmers.NullStemmer": "filters.tokens"},
    STOPWORDS: {"weka.core.stopwords.Null": "filters.tokens", "weka.core.stopwords.WordsFromFile": "filters.tokens"},
}


def short_name(name: str) -> str:
    return name.rpartition(".")[2]


FULL_NAMES = {short_name(name): name for names in SCHEMES.values() for name in names}
KINDS = {name: kind for kind, names in SCHEMES.items() for name in names}


def load(name: str) -> Any:
    """The class with this full name."""
    return getattr(import_module(f"wekaclust.{SCHEMES[KINDS[name]][name]}"), short_name(name))


def find(typed: str, names: Sequence[str]) -> str | None:
    """The full name that `typed` stands for: its last parts in any letter case or, as in Weka, any unique ending."""
    ending = "." + typed.lower().removeprefix(".")
    matches = [name for name in names if f".{name.lower()}".endswith(ending)]
    matches = matches or [name for name in names if typed and name.endswith(typed)]
    if len(matches) > 1:
        raise OptionError(f"{shown(typed)} could be {' or '.join(map(short_name, matches))}.")
    return matches[0] if matches else None


def resolve(typed: str, kind: str | None = None) -> str:
    names = list(SCHEMES[kind] if kind else KINDS)
    if name := find(typed, names):
        return name
    if name := FULL_NAMES.get(short_name(typed)):
        cause = f"is a {KINDS[name]}, but a {kind} is needed here" if name not in names else f"has the full name {name}"
        raise OptionError(f"{short_name(name)} {cause}.")
    hint = suggestion(short_name(typed), map(short_name, names)) or " `wekaclust schemes` lists them."
    raise OptionError(f"there is no {kind or 'scheme'} called {shown(typed, 100)}.{hint}")
