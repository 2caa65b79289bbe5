"""The table of matching methods. To add one, subclass `Matcher` and list it here."""

from collections.abc import Callable, Sequence
from functools import partial

from attributes.matcher import AttributeMatcher
from attributes.models import AttributeModels
from data_manifests.errors import CurateError
from periocular.descriptors import builtin as descriptors
from periocular.matchers.base import Matcher
from periocular.matchers.distance import ChiSquare, Euclidean, Keypoints
from periocular.matchers.fusion import LearntSum, MinMaxSum, WeightedSum
from periocular.matchers.subspace import Lda, PaperLda
from periocular.matchers.weighted_lbp import Mslbp, SembLbp

DEFAULT_METHOD = "fused"
_SINGLE_RADIUS = (12,)
_WITH_ATTRIBUTES = "+attributes"
# Where `fused` starts from, before it learns its weights.
_ATTRIBUTES_SHARE = 0.04

Radii = Sequence[int]
Builder = Callable[[Radii, AttributeModels | None], Matcher]


def _fused(radii: Radii, models: AttributeModels | None) -> Matcher:
    seen = descriptors.umlbp(radii), descriptors.GIST, descriptors.EDGES, descriptors.SPOTS
    parts: list[Matcher] = [Lda(descriptor) for descriptor in seen]
    if models is None:
        return LearntSum(parts)
    shares = [(1 - _ATTRIBUTES_SHARE) / len(parts)] * len(parts)
    return LearntSum([*parts, AttributeMatcher(models)], [*shares, _ATTRIBUTES_SHARE])


def _attributes(_: Radii, models: AttributeModels | None) -> Matcher:
    if models is None:
        raise CurateError(
            "That method needs attribute models, and both eyes with their brows. "
            "Run `curate train-attributes`, or choose a method without attributes."
        )
    return AttributeMatcher(models)


def _equation_11(
    method: str, weight: float, radii: Radii, models: AttributeModels | None
) -> Matcher:
    parts = METHODS[method](radii, models), _attributes(radii, models)
    return WeightedSum(parts, (weight, 1 - weight))


METHODS: dict[str, Builder] = {
    "fused": _fused,
    "ulbp": lambda *_: Euclidean(descriptors.umlbp(_SINGLE_RADIUS)),
    "umlbp": lambda radii, _: Euclidean(descriptors.umlbp(radii)),
    "ulbp-lda": lambda *_: PaperLda(descriptors.umlbp(_SINGLE_RADIUS)),
    "umlbp-lda": lambda radii, _: PaperLda(descriptors.umlbp(radii)),
    "attributes": _attributes,
    **{
        method + _WITH_ATTRIBUTES: partial(_equation_11, method, weight)
        for method, weight in {
            "ulbp": 0.88,
            "umlbp": 0.9,
            "ulbp-lda": 0.98,
            "umlbp-lda": 0.99,
        }.items()
    },
    "semb-lbp": lambda *_: SembLbp(),
    "mslbp": lambda *_: Mslbp(),
    "gist": lambda *_: ChiSquare(descriptors.GIST),
    "clbp": lambda *_: ChiSquare(descriptors.CLBP),
    "gist+clbp": lambda *_: MinMaxSum([ChiSquare(descriptors.GIST), ChiSquare(descriptors.CLBP)]),
    "sift": lambda *_: Keypoints(descriptors.SIFT),
    "park": lambda *_: MinMaxSum(
        [
            Euclidean(descriptors.PARK_GRADIENTS),
            Euclidean(descriptors.PARK_LBP),
            Keypoints(descriptors.SIFT),
        ]
    ),
}


def method_named(name: str) -> str:
    if name.lower() not in METHODS:
        raise CurateError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    return name.lower()


def uses_attributes(method: str) -> bool:
    return method in (DEFAULT_METHOD, "attributes") or method.endswith(_WITH_ATTRIBUTES)
