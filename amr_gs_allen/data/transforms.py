"""The graph transforms under the names that a config lists.

Their code is in `amr.transforms`, which imports no AllenNLP.
"""

from allennlp.common import Registrable

from amr_gs_allen.amr.transforms.base import Transform
from amr_gs_allen.amr.transforms.names import FoldNames
from amr_gs_allen.amr.transforms.polarity import Polarity
from amr_gs_allen.amr.transforms.recategorize import Recategorize
from amr_gs_allen.amr.transforms.senses import Senses
from amr_gs_allen.amr.transforms.wiki import Wiki


class GraphTransform(Transform, Registrable):
    """Subclass this, and add `@GraphTransform.register("name")`, for a transform of your own."""


@GraphTransform.register("senses")
class SensesTransform(Senses, GraphTransform):
    pass


@GraphTransform.register("wiki")
class WikiTransform(Wiki, GraphTransform):
    pass


@GraphTransform.register("recategorize")
class RecategorizeTransform(Recategorize, GraphTransform):
    pass


@GraphTransform.register("polarity")
class PolarityTransform(Polarity, GraphTransform):
    pass


@GraphTransform.register("fold_names")
class FoldNamesTransform(FoldNames, GraphTransform):
    pass
