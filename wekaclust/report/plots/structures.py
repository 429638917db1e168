"""Finding what only some models have to draw, such as a tree, also inside a wrapper's model."""

from collections.abc import Iterator

from wekaclust.clusterers.cobweb.concept_tree import ConceptTree
from wekaclust.clusterers.optics.scheme import OPTICSModel
from wekaclust.clusterers.som import SOMModel
from wekaclust.fitting.base import Model
from wekaclust.linkage.dendrogram import Dendrogram


def held_tree(model: Model) -> tuple[Model, Dendrogram | ConceptTree] | None:
    """The model, wrapped or not, that holds a tree of concepts or of its rows, and that tree."""
    for each in _unwrapped(model):
        for held in vars(each).values():
            is_tree_of_rows = isinstance(held, Dendrogram) and held.leaf_count == len(each.labels)
            if is_tree_of_rows or isinstance(held, ConceptTree):
                return each, held
    return None


def held_ordering(model: Model) -> OPTICSModel | None:
    return next((each for each in _unwrapped(model) if isinstance(each, OPTICSModel)), None)


def held_map(model: Model) -> SOMModel | None:
    return next((each for each in _unwrapped(model) if isinstance(each, SOMModel)), None)


def _unwrapped(model: Model | None) -> Iterator[Model]:
    """The model and then each one inside it."""
    while model is not None:
        yield model
        model = getattr(model, "inner", None)
