"""The workspace's matcher, with all that it needs to give the same templates for ever."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field

from attributes.models import AttributeModels
from curate.recognition.methods import METHODS
from curate.workspace import Workspace
from data_manifests.errors import CurateError
from periocular.calibration import Tail
from periocular.finders import FORMAT_1_FINDER
from periocular.gallery import Gallery
from periocular.matchers.base import Matcher
from periocular.storage import checksum, load_state, save_state

_UNTRAINED = "umlbp"


@dataclass(frozen=True)
class Model:
    """`tails` is keyed by the eyes in a comparison; with none, the model names no match."""

    method: str
    finder: str
    radii: list[int]
    brows: bool
    matcher: Matcher
    attributes: AttributeModels | None = None
    tails: dict[int, Tail] = field(default_factory=dict)

    @property
    def id(self) -> str:
        """Two models have the same id only if they make the same templates."""
        return f"{self.method}-{checksum(self._recipe())[:12]}"

    def tails_for(self, eyes: Collection[int]) -> list[Tail]:
        """For comparisons with these numbers of eyes. One never calibrated gets them all."""
        known = self.tails.keys() >= set(eyes)
        return [tail for number, tail in self.tails.items() if number in eyes or not known]

    def save(self, workspace: Workspace, learnt_from: dict[str, list]) -> None:
        tails = {str(eyes): asdict(tail) for eyes, tail in self.tails.items()}
        save_state(
            workspace.matcher_file, self._recipe() | {"tails": tails, "learnt_from": learnt_from}
        )

    def _recipe(self) -> dict:
        finder = {} if self.finder == FORMAT_1_FINDER else {"finder": self.finder}
        return finder | {
            "method": self.method,
            "radii": self.radii,
            "brows": self.brows,
            "matcher": self.matcher.state(),
            "attributes": self.attributes.state() if self.attributes else None,
        }


def load_model(workspace: Workspace) -> Model:
    """The trained matcher or, until there is one, plain uMLBP."""
    if not workspace.matcher_file.exists():
        radii = list(workspace.settings.matcher.radii)
        gallery = Gallery.as_stored(workspace.gallery_file)
        finder = gallery.finder if gallery.subjects else workspace.finder
        return Model(_UNTRAINED, finder, radii, True, METHODS[_UNTRAINED](radii, None))
    state = load_state(workspace.matcher_file)
    attributes = AttributeModels.from_state(state["attributes"]) if state["attributes"] else None
    if attributes and (disabled := workspace.catalogue.disabled.intersection(attributes.names)):
        raise CurateError(
            f"The matcher uses {', '.join(sorted(disabled))}, which is now in disabled_attributes. "
            "Run `curate train-matcher DIR` and `curate enroll DIR` again."
        )
    matcher = METHODS[state["method"]](state["radii"], attributes)
    matcher.restore(state["matcher"])
    tails = {int(eyes): Tail(**tail) for eyes, tail in state["tails"].items()}
    finder = state.get("finder", FORMAT_1_FINDER)
    return Model(
        state["method"], finder, state["radii"], state["brows"], matcher, attributes, tails
    )
