"""What a graph may not do, as tables that search can apply to a whole beam."""

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from amr_gs_allen.amr.graph import Kind
from amr_gs_allen.data.batch import Symbols
from amr_gs_allen.data.features import KINDS
from amr_gs_allen.data.inventory import END, UNKNOWN
from amr_gs_allen.data.vocabulary import AmrVocabulary
from amr_gs_allen.modules.decoder import SMALLEST_PROBABILITY
from amr_gs_allen.modules.memory import Scene

_RULE_BROKEN = -1e3  # a role rule gives way if the vocabulary leaves no other label
_KIND_BROKEN = -1e6


class Constraints(nn.Module):
    """The roles that a node may no longer take are the bits of one integer.

    `unique_roles` keeps a node from having a core role twice. `frame_roles` keeps a frame from
    having a core role that the vocabulary's senses do not list for it.
    """

    earlier_roles: Tensor
    new_roles: Tensor
    misfit: Tensor
    lacking: Tensor

    def __init__(self, vocab: AmrVocabulary, unique_roles: bool, frame_roles: bool) -> None:
        super().__init__()
        if frame_roles and not vocab.senses:
            raise ConfigurationError("frame_roles needs the vocabulary's senses")
        inventory = vocab.inventory
        bits = {role: 1 << bit for bit, role in enumerate(inventory.unique_roles)}
        earlier, new = (
            [
                sum(bits.get(role, 0) for role, inverted in label if inverted is side)
                for label in inventory.labels
            ]
            for side in (False, True)
        )
        fits = torch.tensor(list(inventory.labels.values())).T
        lacking = torch.zeros(1, 1, dtype=torch.long)
        if vocab.senses:
            lacking = torch.from_numpy(vocab.senses.lacking(bits)) * frame_roles
        tables = {
            "earlier_roles": torch.tensor(earlier),
            "new_roles": torch.tensor(new),
            "misfit": torch.where(fits, 0.0, _KIND_BROKEN),
            "lacking": lacking,
        }
        for name, table in tables.items():
            self.register_buffer(name, table, persistent=False)
        self.unique_roles = unique_roles
        self._has_constants = bool(fits[1].any())
        self._has_children = bool(fits[0].any())

    def restrict_symbols(self, probabilities: Tensor, scene: Scene, is_root: bool) -> None:
        """Zero, in place, what cannot be the next node. Ending is dealt with apart."""
        if is_root:  # No underflow may leave a sentence without one.
            probabilities[:, : scene.text.symbols.generated].clamp_min_(SMALLEST_PROBABILITY)
        probabilities[:, UNKNOWN] = 0
        probabilities[:, END] = 0
        if is_root or not (self._has_constants and self._has_children):
            is_concept = _concepts(scene.text.symbols)[scene.grid.sentence]
            concepts, constants = is_root or self._has_children, not is_root and self._has_constants
            probabilities *= torch.where(is_concept, concepts, constants)

    def label_penalties(self, is_constant: Tensor, earlier: Tensor, new: Tensor) -> Tensor:
        """(links, labels), given the roles that are closed to the nodes at each link's ends."""
        taken = (earlier[:, None] & self.earlier_roles) | (new[:, None] & self.new_roles)
        return self.misfit[is_constant.long()] + (taken != 0) * _RULE_BROKEN


def _concepts(symbols: Symbols) -> Tensor:
    """(B, count): which of each sentence's symbols are concepts."""
    numbers = torch.arange(symbols.count, device=symbols.kind.device)
    rows = numbers + (numbers >= symbols.generated) * symbols.offset[:, None]
    return symbols.kind[rows] == KINDS[Kind.CONCEPT]
