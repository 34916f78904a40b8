"""The interface of an augmenter."""

from random import Random

from allennlp.common import Registrable

from amr_gs_allen.amr.graph import Graph
from amr_gs_allen.amr.learned import Learned
from amr_gs_allen.amr.sentence import Example


class Augmenter(Learned, Registrable):
    def __call__(self, example: Example, rng: Random) -> tuple[str, Graph] | None:
        """A new text and its graph, or None to leave the example as it is."""
        raise NotImplementedError
