"""Triple counts, which add up over sentences, and the scores that follow from them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Counts:
    """`slack` is how many more triples might match: above 0 only if the work limit was reached.

    With nothing to find and nothing found, every score is 1.
    """

    matched: int = 0
    pred_triples: int = 0
    gold_triples: int = 0
    slack: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.matched + other.matched,
            self.pred_triples + other.pred_triples,
            self.gold_triples + other.gold_triples,
            self.slack + other.slack,
        )

    @property
    def empty(self) -> bool:
        return self.pred_triples == self.gold_triples == 0

    @property
    def precision(self) -> float:
        return self._share(self.matched, self.pred_triples)

    @property
    def recall(self) -> float:
        return self._share(self.matched, self.gold_triples)

    @property
    def f1(self) -> float:
        return self._share(2 * self.matched, self.pred_triples + self.gold_triples)

    @property
    def f1_upper_bound(self) -> float:
        return self._share(2 * (self.matched + self.slack), self.pred_triples + self.gold_triples)

    def as_dict(self) -> dict[str, float]:
        """The upper bounds appear only when the other figures are lower bounds."""
        fields = ["f1", "precision", "recall", "matched", "pred_triples", "gold_triples"]
        result = {name: getattr(self, name) for name in fields}
        if self.slack:
            result["f1_upper_bound"] = self.f1_upper_bound
            result["matched_upper_bound"] = self.matched + self.slack
        return result

    def _share(self, part: int, whole: int) -> float:
        return part / whole if whole else float(self.empty)
