"""The trained attribute models, as one weight vector each."""

from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from itertools import product, starmap

import numpy as np
from scipy.special import expit

from attributes.features import RECIPES, Recipe, recipe_named
from data_manifests.errors import CurateError
from periocular.finders import FINDERS
from periocular.storage import State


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
        return expit(scores * self.calibration[:, 0] + self.calibration[:, 1])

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
        recipes = {r.key: r for r in starmap(recipe_named, product(RECIPES, FINDERS))}
        if state["recipe"] not in recipes:
            raise CurateError(
                f"The attribute models were trained on the features {state['recipe']}, but this "
                f"version computes {' and '.join(recipes)}. Run `curate train-attributes` again, "
                "and then `curate train-matcher` if you use one."
            )
        return cls(recipes[state["recipe"]], *(state[field.name] for field in fields(cls)[1:]))
