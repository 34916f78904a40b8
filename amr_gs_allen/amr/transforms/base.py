"""The interface of a transform, and a list of them run in order."""

from collections.abc import Sequence

from amr_gs_allen.amr.graph import Graph
from amr_gs_allen.amr.learned import Learned
from amr_gs_allen.amr.sentence import Example, Sentence


class Transform(Learned):
    """A reversible step. Each method is given the sentence as it was before this step."""

    def prepare(self, sentence: Sentence) -> Sentence:
        """The sentence that the model reads. It cannot depend on a graph."""
        return sentence

    def apply(self, graph: Graph, sentence: Sentence) -> Graph:
        """The graph that the model learns."""
        return graph

    def restore(self, graph: Graph, sentence: Sentence) -> Graph:
        """Undo `apply` on any graph that a model could predict, keeping spans and confidences."""
        return graph

    def restore_all(self, graphs: Sequence[Graph], sentences: Sequence[Sentence]) -> list[Graph]:
        return [self.restore(*pair) for pair in zip(graphs, sentences, strict=True)]


class Pipeline:
    """Transforms applied first to last, and restored last to first."""

    def __init__(self, transforms: Sequence[Transform]) -> None:
        self.transforms = list(transforms)

    def fit(self, examples: Sequence[Example]) -> list[Example]:
        """Fit each step on the output of those before it, and return the last one's output."""
        for transform in self.transforms:
            transform.fit(examples)
            examples = [_step(transform, example) for example in examples]
        return list(examples)

    def apply(self, example: Example) -> Example:
        for transform in self.transforms:
            example = _step(transform, example)
        return example

    def prepare(self, sentence: Sentence) -> list[Sentence]:
        """The sentence before each step and, last, the one that the model reads."""
        stages = [sentence]
        for transform in self.transforms:
            stages.append(transform.prepare(stages[-1]))
        return stages

    def restore(self, graphs: Sequence[Graph], stages: Sequence[list[Sentence]]) -> list[Graph]:
        """Restore each graph, given what `prepare` returned for its sentence."""
        for step, transform in reversed(list(enumerate(self.transforms))):
            graphs = transform.restore_all(graphs, [sentences[step] for sentences in stages])
        return list(graphs)


def _step(transform: Transform, example: Example) -> Example:
    sentence = example.sentence
    return Example(transform.prepare(sentence), transform.apply(example.graph, sentence))
