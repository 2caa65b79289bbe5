"""Matchers that add up the scores of others."""

from collections.abc import Sequence

import numpy as np

from periocular.matchers.base import Features, Matcher, some_of, subset
from periocular.matchers.cross_fitting import cross_fit
from periocular.storage import State

# Pulls learnt weights towards the given shares: more so under this many subjects, who give few
# hard pairs.
_CAUTION, _SUBJECTS_TO_WEIGH = 0.02, 30
# With this many photos, a part that starts from nothing gets half of its share.
_PHOTOS_TO_LEARN = 80


class WeightedSum(Matcher):
    """Equation 11. A part that cannot score a pair (attributes, on one eye) adds nothing."""

    has_vector_templates = False
    widths_: list[int]

    def __init__(self, parts: Sequence[Matcher], weights: Sequence[float] | None = None) -> None:
        self.parts = list(parts)
        self.shares = list(weights or [1 / len(parts)] * len(parts))
        self.weights_, self.offsets_ = self.shares, [0.0] * len(parts)
        self.descriptors = tuple({d.name: d for part in parts for d in part.descriptors}.values())
        self.needs_training = any(part.needs_training for part in parts)

    @property
    def discounts_common_faces(self) -> bool:
        return self.parts[0].discounts_common_faces

    def fit(self, features: Features, subjects: np.ndarray) -> None:
        for part in self.parts:
            part.fit(features, subjects)
        self._measure_widths(features)

    def refit(self, features: Features, subjects: np.ndarray) -> None:
        for part in self.parts:
            part.refit(features, subjects)
        self._measure_widths(features)

    def keep_only_first(self) -> None:
        self.offsets_ = [0.0] * len(self.parts)
        self.weights_ = [1.0, *self.offsets_[1:]]

    def _measure_widths(self, features: Features) -> None:
        first = subset(features, np.arange(1))
        self.widths_ = [part.encode(first).shape[1] for part in self.parts]

    def encode(self, features: Features) -> np.ndarray:
        return np.hstack([part.encode(features) for part in self.parts])

    def compare(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        scores = self.compare_parts(probes, gallery)
        offsets, weights = np.array([self.offsets_, self.weights_], np.float32)
        total = np.nan_to_num(scores - offsets) @ weights
        return np.where(np.isnan(scores[..., 0]), np.nan, total)

    def compare_parts(self, probes: np.ndarray, gallery: np.ndarray) -> np.ndarray:
        """(probes, gallery, parts)."""
        edges = np.cumsum(self.widths_)[:-1]
        pieces = zip(self.parts, np.hsplit(probes, edges), np.hsplit(gallery, edges), strict=True)
        return np.dstack([part.compare(first, second) for part, first, second in pieces])

    def state(self) -> State:
        return super().state() | {"parts": [part.state() for part in self.parts]}

    def restore(self, state: State) -> None:
        super().restore({name: value for name, value in state.items() if name != "parts"})
        for part, own in zip(self.parts, state["parts"], strict=True):
            part.restore(own)


class MinMaxSum(WeightedSum):
    """The second paper's equations 5 and 6. The limits come from `fit`, never from a probe."""

    def fit(self, features: Features, subjects: np.ndarray) -> None:
        super().fit(features, subjects)
        templates = self.encode(subset(features, some_of(len(subjects), 120)))
        if len(templates) > 1:
            scores = self.compare_parts(templates, templates)[~np.eye(len(templates), dtype=bool)]
            scores = scores[~np.isnan(scores[:, 0])]
            if len(scores):
                spans = np.ptp(scores, axis=0)
                self.offsets_ = scores.min(axis=0).tolist()
                self.weights_ = (self.shares / np.where(spans > 0, spans, 1)).tolist()


class LearntSum(WeightedSum):
    """Weights by logistic regression, on subjects that the parts were not fitted to.

    With `first_is_pretrained`, the first part is good before any training, and the others get
    their share only as the training set grows.
    """

    caution = _CAUTION

    def __init__(
        self,
        parts: Sequence[Matcher],
        weights: Sequence[float] | None = None,
        first_is_pretrained: bool = False,
    ) -> None:
        super().__init__(parts, weights)
        self._full_shares, self._first_is_pretrained = np.array(self.shares), first_is_pretrained

    def fit(self, features: Features, subjects: np.ndarray) -> None:
        people, shares = len(set(subjects)), self._full_shares.copy()
        if self._first_is_pretrained:
            shares[1:] *= len(subjects) ** 2 / (len(subjects) ** 2 + _PHOTOS_TO_LEARN**2)
        self.shares = (shares / shares.sum()).tolist()
        caution = self.caution * (1 + (_SUBJECTS_TO_WEIGH / people) ** 3)
        genuine, impostor = [], []
        for held_out, same, distinct in cross_fit(self, features, subjects):
            templates = self.encode(held_out)
            scores = self.compare_parts(templates, templates)
            genuine.append(scores[same & distinct])
            impostor.append(scores[~same & distinct])
        self.weights_, self.offsets_ = self.shares, [0.0] * len(self.parts)
        if sum(map(len, genuine)) and sum(map(len, impostor)):
            self._weigh(np.concatenate(genuine), np.concatenate(impostor), caution)
        self.refit(features, subjects)

    def _weigh(self, genuine: np.ndarray, impostor: np.ndarray, caution: float) -> None:
        from scipy.optimize import minimize  # Only training needs SciPy, which is slow to import.
        from scipy.special import expit

        known = np.ma.masked_invalid(impostor)
        mean, spread = known.mean(axis=0).filled(0), known.std(axis=0).filled(1) + 1e-6
        sides = [np.nan_to_num((scores - mean) / spread) for scores in (genuine, impostor)]

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            weights, bias = parameters[:-1], parameters[-1]
            excess = weights - weights.sum() * np.array(self.shares)
            value = caution * excess @ excess
            gradient = np.append(2 * caution * (excess - excess @ self.shares), 0)
            for sign, scores in zip((1, -1), sides, strict=True):
                margin = sign * (scores @ weights + bias)
                slope = -sign * expit(-margin) / len(scores)
                value += np.logaddexp(0, -margin).mean()
                gradient += np.append(slope @ scores, slope.sum())
            return value, gradient

        bounds = [(0, None)] * len(mean) + [(None, None)]
        weights = minimize(loss, np.append(self.shares, 0), jac=True, bounds=bounds).x[:-1]
        if weights.sum() > 0:
            # Scores come out in about the units of the impostors' standard deviation.
            self.weights_, self.offsets_ = (
                (weights / weights.sum() / spread).tolist(),
                mean.tolist(),
            )
