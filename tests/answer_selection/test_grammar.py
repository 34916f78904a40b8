"""The grammar against a slow version that lists every alignment."""

import math
import random
from itertools import product

import pytest
import torch
from allennlp.data import Vocabulary

from amr_gs_allen.answer_selection import batch
from amr_gs_allen.answer_selection import configurations as c
from amr_gs_allen.answer_selection.grammar import Grammar
from amr_gs_allen.answer_selection.sentence import NAMESPACES, Sentence
from amr_gs_allen.answer_selection.wordnet import RELATIONS

WORDS = "who fall autumn killed murdered died France French the".split()
ID = {"a": 2, "b": 3, "unseen": 1}


def random_sentence(rng, size):
    order = rng.sample(range(1, size + 1), size)
    heads = {node: rng.choice([0, *order[:i] * 3]) for i, node in enumerate(order)}
    tags, labels, entities = (rng.choices(list(ID), k=size) for _ in range(3))
    heads = [heads[node] for node in sorted(heads)]
    return Sentence.from_rows(rng.choices(WORDS, k=size), tags, labels, heads, entities)


def slow_configuration(answer, upper, lower):
    head = dict(enumerate(answer.heads, 1))
    label = {node: 3 * ID[name] for node, name in enumerate(answer.dependencies, 1)}

    def ancestors(node):
        return [head[node], *ancestors(head[node])] if node else []

    if upper == lower:
        return c.SAME_NODE
    if head.get(lower) == upper:
        return c.PARENT_CHILD + label[lower]
    if head.get(upper) == lower:
        return c.CHILD_PARENT + label[upper]
    if head.get(head.get(lower)) == upper:
        return c.GRANDPARENT_CHILD + label[lower]
    if head.get(lower) == head.get(upper):
        return c.SIBLINGS + min(abs(upper - lower), 5) - 1
    if head.get(upper) in ancestors(lower) or head.get(lower) in ancestors(upper):
        return c.C_COMMAND
    return c.OTHER


def slow_probabilities(grammar, wordnet, question, answer):
    tags, entities, labels = (
        table.softmax(1).tolist()
        for table in (grammar.pos_tags, grammar.entities, grammar.dependencies)
    )
    theta = dict(zip(RELATIONS, grammar.relations.tolist(), strict=True))
    normalizer = math.prod(1 + math.exp(weight) for weight in theta.values()) - 1

    def kid(i, upper, k):
        base = tags[ID[answer.pos_tags[k - 1]] if k else 0][ID[question.pos_tags[i]]]
        base *= entities[ID[answer.entities[k - 1]] if k else 0][ID[question.entities[i]]]
        base *= labels[slow_configuration(answer, upper, k)][ID[question.dependencies[i]]]
        firing = wordnet.relations(question.tokens[i], answer.tokens[k - 1]) if k else ()
        lexical = math.exp(sum(theta[r] for r in firing)) / normalizer if firing else 0
        return 0.1 * base + 0.9 * lexical

    return {
        links: math.prod(
            kid(i, (0, *links)[head], links[i]) for i, head in enumerate(question.heads)
        )
        for links in product(range(len(answer.tokens) + 1), repeat=len(question.tokens))
    }


def test_configurations_follow_their_definitions():
    rng, seen = random.Random(0), set()
    for size in [1, 2, 5, 9, 14] * 6:
        answer = random_sentence(rng, size)
        nodes = range(size + 1)
        slow = [[slow_configuration(answer, upper, lower) for lower in nodes] for upper in nodes]
        labels = [ID[label] for label in answer.dependencies]
        assert c.configurations(answer.heads, labels).tolist() == slow
        seen.update(*slow)
    assert len(seen) == c.configuration_count(len(ID))


@pytest.mark.parametrize("cells", [100, 10**6])
@pytest.mark.parametrize(("name", "reduce"), [("sum", sum), ("max", max)])
def test_scores_loss_and_alignments_equal_brute_force(wordnet, monkeypatch, cells, name, reduce):
    monkeypatch.setattr(batch, "_MAX_CELLS", cells)
    vocab = Vocabulary(tokens_to_add={namespace: ["a", "b"] for namespace in NAMESPACES.values()})
    grammar = Grammar(vocab, training_alignments=name, scoring_alignments=name)
    torch.manual_seed(0)
    for parameter in grammar.parameters():
        parameter.data += torch.randn_like(parameter)
    rng = random.Random(1)
    pairs = [
        (random_sentence(rng, n), random_sentence(rng, m)) for n in (4, 1, 3) for m in (5, 1, 3)
    ]

    matches = grammar.match(pairs)
    for pair, match in zip(pairs, matches, strict=True):
        slow = slow_probabilities(grammar, wordnet, *pair)
        assert match.score == pytest.approx(math.log(reduce(slow.values())))
        links = tuple(0 if k is None else k + 1 for k in match.alignment)
        assert slow[links] == pytest.approx(max(slow.values()), rel=1e-9, abs=0)
    objective = grammar.objective(pairs)
    assert objective.loss().item() == pytest.approx(-sum(match.score for match in matches))
    assert torch.autograd.gradcheck(
        lambda *_: objective.loss(), objective.parameters, fast_mode=True
    )
