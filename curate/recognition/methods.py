"""The matching methods: ours, and those that other packages register."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import entry_points

from attributes.matcher import AttributeMatcher
from attributes.models import AttributeModels
from data_manifests.errors import CurateError
from periocular.descriptors import builtin as descriptors
from periocular.descriptors import network
from periocular.matchers.base import Matcher, Wrapper
from periocular.matchers.cohort import CohortNormalised
from periocular.matchers.distance import ChiSquare, Euclidean, Keypoints
from periocular.matchers.fusion import LearntSum, MinMaxSum, WeightedSum
from periocular.matchers.pose import UNTRAINED_ALLOWANCE, PoseAllowance
from periocular.matchers.subspace import Lda, NetworkLda, PaperLda
from periocular.matchers.untrained import Untrained
from periocular.matchers.weighted_lbp import Mslbp, SembLbp
from periocular.storage import FORMAT_VERSION

DEFAULT_METHOD = "fused"
UNTRAINED_METHOD = "untrained"
_PLUG_INS = "curate.matchers"
_SINGLE_RADIUS = (12,)
WITH_ATTRIBUTES = "+attributes"
# The parts' relative weights, from which `fused` starts when it learns its own. Chosen on CelebA.
_NETWORK_WORTHS = 0.5, 1, 1, 1
_HISTOGRAM_WORTH, _ATTRIBUTES_WORTH = 1 / 3, 0.15
# Those weights suit faces. In a close-up the fine texture counts most, so they hardly bind.
_LONE_EYE_CAUTION = 0.001

Radii = Sequence[int]
Builder = Callable[[Radii, AttributeModels | None], Matcher]


def _network_parts() -> list[Matcher]:
    """The embedding as it is, and each of three layers after LDA, with that LDA's shrinkage."""
    layers = (network.EMBEDDING, 2), (network.LATE_MAPS, 8), (network.MIDDLE_MAPS, 8)
    return [Untrained(), *(NetworkLda(network.NETWORK, *layer) for layer in layers)]


def _fused(radii: Radii, models: AttributeModels | None) -> Matcher:
    histograms = (
        descriptors.umlbp(radii, frontal=True),
        descriptors.FRONTAL_EDGES,
        descriptors.FRONTAL_SPOTS,
    )
    worths = [*_NETWORK_WORTHS, *[_HISTOGRAM_WORTH] * len(histograms)]
    parts = [*_network_parts(), *map(Lda, histograms)]
    if models:
        parts.append(AttributeMatcher(models))
        worths.append(_ATTRIBUTES_WORTH)
    return PoseAllowance(CohortNormalised(LearntSum(parts, worths, first_is_pretrained=True)))


def _fused_in_format_1(radii: Radii, models: AttributeModels | None) -> Matcher:
    seen = descriptors.umlbp(radii), descriptors.GIST, descriptors.EDGES, descriptors.SPOTS
    return LearntSum([*map(Lda, seen), *([AttributeMatcher(models)] if models else [])])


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
    "network": lambda *_: LearntSum(_network_parts(), _NETWORK_WORTHS, first_is_pretrained=True),
    UNTRAINED_METHOD: lambda *_: PoseAllowance(Untrained()),
    "ulbp": lambda *_: Euclidean(descriptors.umlbp(_SINGLE_RADIUS)),
    "umlbp": lambda radii, _: Euclidean(descriptors.umlbp(radii)),
    "ulbp-lda": lambda *_: PaperLda(descriptors.umlbp(_SINGLE_RADIUS)),
    "umlbp-lda": lambda radii, _: PaperLda(descriptors.umlbp(radii)),
    "attributes": _attributes,
    **{
        method + WITH_ATTRIBUTES: partial(_equation_11, method, weight)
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
    """The method's own spelling of this name."""
    known = list(METHODS)
    if name.lower() not in known:
        known += sorted({entry.name.lower() for entry in entry_points(group=_PLUG_INS)} - {*known})
    if name.lower() not in known:
        raise CurateError(f"There is no method {name!r}. Choose from {', '.join(known)}.")
    return name.lower()


def build_matcher(
    method: str,
    radii: Radii,
    models: AttributeModels | None,
    *,
    format: int = FORMAT_VERSION,
    lone_eyes: bool = False,
) -> Matcher:
    """A matcher that has not been trained. It has the parts that it had in that `format`.

    `lone_eyes` says that it will be trained on images of one eye.
    """
    if format == 1 and method == DEFAULT_METHOD:
        return _fused_in_format_1(radii, models)
    if method not in METHODS:
        return _plug_in(method)
    core = matcher = METHODS[method](radii, models)
    while isinstance(core, Wrapper | WeightedSum):
        if lone_eyes and format > 2 and isinstance(core, LearntSum):
            core.caution = _LONE_EYE_CAUTION
        core = core.inner if isinstance(core, Wrapper) else core.parts[0]
    if format < 3 and isinstance(core, Untrained):
        core.restore({})
    return matcher


def fall_back_to_untrained(matcher: Matcher) -> bool:
    """Make it score as the untrained method does, if it can, since its thresholds are known."""
    if isinstance(matcher, PoseAllowance):
        matcher.allowance_ = UNTRAINED_ALLOWANCE
        return fall_back_to_untrained(matcher.inner)
    if isinstance(matcher, CohortNormalised):
        matcher.strength_ = 0
        return fall_back_to_untrained(matcher.inner)
    if isinstance(matcher, WeightedSum) and isinstance(matcher.parts[0], Untrained):
        matcher.keep_only_first()
        return True
    return isinstance(matcher, Untrained)


def uses_attributes(method: str) -> bool:
    named_so = method in (DEFAULT_METHOD, "attributes") or method.endswith(WITH_ATTRIBUTES)
    return named_so and method in METHODS


def _plug_in(method: str) -> Matcher:
    """The entry point names a `Matcher` subclass, or any callable that returns a new matcher."""
    entries = [entry for entry in entry_points(group=_PLUG_INS) if entry.name.lower() == method]
    if not entries:
        raise CurateError(
            f"The method {method} came from a package that is no longer installed. "
            "Install it again, or train another matcher."
        )
    try:
        matcher = entries[0].load()()
    except Exception as error:  # Another package's code can fail in any way.
        raise CurateError(
            f"The method {method} ({entries[0].value}) could not be loaded: {error!r}"
        ) from error
    if not (isinstance(matcher, Matcher) and getattr(matcher, "descriptors", None)):
        raise CurateError(
            f"The method {method} ({entries[0].value}) must give a "
            "periocular.matchers.base.Matcher that has `descriptors`."
        )
    return matcher
