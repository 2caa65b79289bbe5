"""The workspace's matcher, with everything that decides what its templates are."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field

from attributes.models import AttributeModels
from curate.db.migrations.model_files import (
    load_model_file,
    untrained_in_format_1,
    untrained_in_format_2,
)
from curate.photos import Capture
from curate.recognition.methods import UNTRAINED_METHOD, build_matcher
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.calibration import UNTRAINED_TAILS, Tail
from periocular.crops import Framing
from periocular.gallery import Gallery
from periocular.matchers.base import Matcher
from periocular.storage import FORMAT_VERSION, State, checksum, save_state

_TRAIN_AGAIN = "Run `curate train-matcher DIR` and `curate enroll DIR` again."


@dataclass(frozen=True)
class Model:
    """A matcher, and the way in which it reads photos.

    Attributes
    ----------
    id
        Two models have the same id only if they make the same templates.
    recipe
        What the id is a checksum of: the method, the finder, the settings and what was learnt.
    tails
        The scores of strangers, by the number of eyes in a comparison. With none, nobody is named.
    """

    id: str
    recipe: State
    matcher: Matcher
    tails: dict[int, Tail] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        method: str,
        matcher: Matcher,
        tails: dict[int, Tail],
        *,
        finder: str,
        radii: Collection[int] = (),
        brows: bool = True,
        eye_only: bool = False,
        attributes: AttributeModels | None = None,
    ) -> "Model":
        recipe = {
            "format": FORMAT_VERSION,
            "method": method,
            "finder": finder,
            "descriptors": _versions(matcher),
            "radii": list(radii),
            "brows": brows,
            "eye_only": eye_only,
            "matcher": matcher.state(),
            "attributes": attributes.state() if attributes else None,
        }
        return cls(_id_of(recipe), recipe, matcher, tails)

    @property
    def method(self) -> str:
        return self.recipe["method"]

    @property
    def finder(self) -> str:
        return self.recipe["finder"]

    def knows(self, capture: Capture) -> bool:
        """Whether its thresholds come from this kind of photo: faces, or images of one eye."""
        return self.recipe["eye_only"] in (None, capture.eye_only)

    def framing(self, capture: Capture) -> Framing:
        return Framing(capture.side, self.recipe["brows"], self.recipe["format"])

    def save(self, workspace: Workspace, learnt_from: dict[str, list]) -> None:
        tails = {str(eyes): asdict(tail) for eyes, tail in self.tails.items()}
        state = self.recipe | {"id": self.id, "tails": tails, "learnt_from": learnt_from}
        save_state(workspace.matcher_file, state)


def load_model(workspace: Workspace, enrolling: Collection[str] = ()) -> Model:
    """The trained matcher or, until there is one, the untrained one.

    Without a trained matcher, a gallery keeps the finder and the version of the method that made
    it, unless all its subjects are among those now `enrolling`. Then nobody is lost by moving on.
    """
    if workspace.matcher_file.exists():
        return _trained(workspace, load_model_file(workspace.matcher_file))
    gallery = Gallery.as_stored(workspace.gallery_file)
    if set(gallery.subjects) <= set(enrolling):
        return _untrained(workspace.finder)
    radii = list(workspace.settings.matcher.radii)
    format_1 = untrained_in_format_1(radii, build_matcher("umlbp", radii, None).state())
    for earlier in format_1, untrained_in_format_2(gallery.finder):
        if gallery.model == earlier["id"]:
            return _trained(workspace, earlier)
    return _untrained(gallery.finder)


def _trained(workspace: Workspace, state: State) -> Model:
    attributes = AttributeModels.from_state(state["attributes"]) if state["attributes"] else None
    if attributes and (disabled := workspace.catalogue.disabled.intersection(attributes.names)):
        raise CurateError(
            f"The matcher uses {', '.join(sorted(disabled))}, which is now in disabled_attributes. "
            + _TRAIN_AGAIN
        )
    matcher = build_matcher(state["method"], state["radii"], attributes, format=state["format"])
    versions = _versions(matcher)
    if versions != (state["descriptors"] or dict.fromkeys(versions, 1)):
        raise CurateError(
            f"The method {state['method']} now computes other features than those that the "
            f"matcher was trained on. {_TRAIN_AGAIN}"
        )
    matcher.restore(state["matcher"])
    tails = {int(eyes): Tail(**tail) for eyes, tail in state["tails"].items()}
    return Model(state["id"], state, matcher, tails)


def _untrained(finder: str) -> Model:
    matcher = build_matcher(UNTRAINED_METHOD, (), None)
    return Model.of(UNTRAINED_METHOD, matcher, UNTRAINED_TAILS, finder=finder)


def _id_of(recipe: State) -> str:
    return f"{recipe['method']}-{checksum(recipe)[:12]}"


def _versions(matcher: Matcher) -> dict[str, int]:
    return {descriptor.name: descriptor.version for descriptor in matcher.descriptors}
