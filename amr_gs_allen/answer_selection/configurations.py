"""How two positions in an answer's tree stand to each other."""

from collections.abc import Sequence

import numpy as np

SAME_NODE, C_COMMAND, OTHER, SIBLINGS = range(4)
_SIBLING_DISTANCES = 5
_LABELLED = SIBLINGS + _SIBLING_DISTANCES
PARENT_CHILD, CHILD_PARENT, GRANDPARENT_CHILD = range(_LABELLED, _LABELLED + 3)


def configuration_count(labels: int) -> int:
    return _LABELLED + 3 * labels


def configurations(heads: Sequence[int], labels: Sequence[int]) -> np.ndarray:
    """[l, k]: the configuration if a question word aligns to k and its parent to l; 0 is the wall.

    Siblings are subdivided by their distance, which is added to SIBLINGS from 0. The three
    vertical configurations are subdivided by the lower node's dependency label, added three times.
    """
    head, label = np.array([-1, *heads]), 3 * np.array([0, *labels])
    position = np.arange(len(head))
    upper, lower = position[:, None], position[None, :]
    parent = head[lower] == upper
    grandparent = parent[:, head] & (lower > 0)
    ancestor, level = parent.copy(), parent
    while level.any():
        level = level[:, head] & (lower > 0)
        ancestor |= level
    commands = ancestor[head] & (upper > 0)
    distance = np.minimum(abs(upper - lower), _SIBLING_DISTANCES)
    tests = [
        (upper == lower, SAME_NODE),
        (parent, PARENT_CHILD + label[lower]),
        (parent.T, CHILD_PARENT + label[upper]),
        (grandparent, GRANDPARENT_CHILD + label[lower]),
        (head[upper] == head[lower], SIBLINGS + distance - 1),
        (commands | commands.T, C_COMMAND),
    ]
    return np.select([test for test, _ in tests], [value for _, value in tests], OTHER)
