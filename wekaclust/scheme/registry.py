"""Every scheme's full name and module. Strings only, so that nothing loads until it is named."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from wekaclust.errors import OptionError, shown, suggestion

CLUSTERER = "clusterer"
FILTER = "filter"
DISTANCE = "distance"
TOKENIZER = "tokenizer"
STEMMER = "stemmer"
STOPWORDS = "stop word list"
_ATTRIBUTE = "weka.filters.unsupervised.attribute."

SCHEMES = {
    CLUSTERER: {
        "weka.clusterers.SimpleKMeans": "clusterers.kmeans.scheme",
        "weka.clusterers.EM": "clusterers.em.scheme",
        "weka.clusterers.Canopy": "clusterers.canopy.scheme",
        "weka.clusterers.FarthestFirst": "clusterers.farthest_first",
        "weka.clusterers.HierarchicalClusterer": "clusterers.hierarchical",
        "weka.clusterers.Cobweb": "clusterers.cobweb.scheme",
        "weka.clusterers.DBSCAN": "clusterers.dbscan.scheme",
        "weka.clusterers.OPTICS": "clusterers.optics.scheme",
        "weka.clusterers.XMeans": "clusterers.xmeans.scheme",
        "weka.clusterers.CascadeSimpleKMeans": "clusterers.cascade",
        "weka.clusterers.sIB": "clusterers.sib.scheme",
        "weka.clusterers.CLOPE": "clusterers.clope.scheme",
        "weka.clusterers.MakeDensityBasedClusterer": "clusterers.density_based",
        "weka.clusterers.FilteredClusterer": "clusterers.filtered",
        "wekaclust.clusterers.ClassicKMeans": "clusterers.classic_kmeans.scheme",
        "wekaclust.clusterers.BisectingKMeans": "clusterers.bisecting",
        "wekaclust.clusterers.KMedoids": "clusterers.kmedoids.scheme",
        "wekaclust.clusterers.CLARANS": "clusterers.clarans",
        "wekaclust.clusterers.AGNES": "clusterers.agnes",
        "wekaclust.clusterers.DIANA": "clusterers.diana.scheme",
        "wekaclust.clusterers.GaussianMixture": "clusterers.gaussian.scheme",
        "wekaclust.clusterers.LDA": "clusterers.lda.scheme",
        "wekaclust.clusterers.SOM": "clusterers.som",
        "wekaclust.clusterers.BIRCH": "clusterers.birch.scheme",
        "wekaclust.clusterers.CURE": "clusterers.cure",
        "wekaclust.clusterers.CHAMELEON": "clusterers.chameleon.scheme",
        "wekaclust.clusterers.DENCLUE": "clusterers.denclue",
        "wekaclust.clusterers.STING": "clusterers.sting",
        "wekaclust.clusterers.WaveCluster": "clusterers.wavecluster",
        "wekaclust.clusterers.CLIQUE": "clusterers.clique.scheme",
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
        _ATTRIBUTE + "AddCluster": "clusterers.cluster_filters",
        _ATTRIBUTE + "ClusterMembership": "clusterers.cluster_filters",
    },
    DISTANCE: {
        "weka.core.EuclideanDistance": "geometry.distances",
        "weka.core.ManhattanDistance": "geometry.distances",
        "weka.core.ChebyshevDistance": "geometry.distances",
        "weka.core.MinkowskiDistance": "geometry.distances",
        "wekaclust.core.SquaredEuclideanDistance": "geometry.distances",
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
    module = SCHEMES[KINDS[name]][name]
    return getattr(import_module(f"wekaclust.{module}"), short_name(name))


def find(typed: str, names: Sequence[str]) -> str | None:
    """The full name that `typed` stands for: its last parts in any letter case or, as in Weka, any unique ending."""
    ending = "." + typed.lower().removeprefix(".")
    matches = [name for name in names if f".{name.lower()}".endswith(ending)]
    if typed and not matches:
        matches = [name for name in names if name.endswith(typed)]
    if len(matches) > 1:
        raise OptionError(f"{shown(typed)} could be {' or '.join(map(short_name, matches))}.")
    return matches[0] if matches else None


def resolve(typed: str, kind: str | None = None) -> str:
    """The full name of the scheme of this kind, or of any kind, that `typed` stands for. Refuses if there is none."""
    names = list(SCHEMES[kind] if kind else KINDS)
    if name := find(typed, names):
        return name
    if name := FULL_NAMES.get(short_name(typed)):
        if name in names:
            raise OptionError(f"{short_name(name)} has the full name {name}.")
        raise OptionError(f"{short_name(name)} is a {KINDS[name]}, but a {kind} is needed here.")
    hint = suggestion(short_name(typed), map(short_name, names)) or " `wekaclust schemes` lists them."
    raise OptionError(f"there is no {kind or 'scheme'} called {shown(typed, 100)}.{hint}")
