"""The trained attribute models, as one weight vector each."""

from collections.abc import Collection
from dataclasses import dataclass, fields, replace

import numpy as np

from attributes.features import Recipe, recipe_with_key
from periocular.storage import State

# A label is strongly contradicted if a model says otherwise, and gives it a lower probability.
UNLIKELY = 0.04


@dataclass(frozen=True)
class AttributeModels:
    """`weights` is (attributes, features), and `calibration` has each one's slope and offset."""

    recipe: Recipe
    names: list[str]
    weights: np.ndarray
    intercepts: np.ndarray
    calibration: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        """One for each attribute along the last axis. Above 0 means present."""
        return features.astype(np.float32) @ self.weights.T + self.intercepts

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        log_odds = scores * self.calibration[:, 0] + self.calibration[:, 1]
        return np.exp(-np.logaddexp(0, -log_odds))  # SciPy's `expit` is slow to import.

    def contradicts(self, scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
        chances = self.probabilities(scores)
        return ((scores > 0) != labels) & (np.where(labels, chances, 1 - chances) < UNLIKELY)

    def only(self, names: Collection[str]) -> "AttributeModels":
        rows = [row for row, name in enumerate(self.names) if name in names]
        return replace(
            self,
            names=[self.names[row] for row in rows],
            weights=self.weights[rows],
            intercepts=self.intercepts[rows],
            calibration=self.calibration[rows],
        )

    def state(self) -> State:
        return vars(self) | {"recipe": self.recipe.key}

    @classmethod
    def from_state(cls, state: State) -> "AttributeModels":
        recipe = recipe_with_key(state["recipe"])
        return cls(recipe, *(state[field.name] for field in fields(cls)[1:]))
