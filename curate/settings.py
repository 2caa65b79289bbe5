"""The settings of a workspace, as `curate.toml` gives them."""

import json
import tomllib
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, StringConstraints, ValidationError
from pydantic.functional_validators import AfterValidator

from data_manifests.attributes import Attribute
from data_manifests.errors import CurateError
from periocular.finders import FINDERS
from periocular.limits import QualityLimits

# Pairs from here up are stored as related, so the threshold can move without a new search.
LOOSEST_SIMILARITY = 0.9
# Columns that label tables and exports use for other things.
_RESERVED = {"age", "creator", "file", "gender", "id", "licence", "race", "split", "subject", "url"}


def _origin(text: str) -> str:
    parts = urlsplit(text)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("write an origin as http://HOST:PORT")
    return text


def _known_finder(name: str) -> str:
    if name and name not in FINDERS:
        raise ValueError(f"choose {' or '.join(FINDERS)}")
    return name


def _unreserved(name: str) -> str:
    if name in _RESERVED:
        raise ValueError("label tables use this name for something else")
    return name


AttributeName = Annotated[
    str, StringConstraints(pattern=r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$"), AfterValidator(_unreserved)
]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class DuplicateSettings(_Section):
    min_similarity: float = Field(
        0.968, ge=LOOSEST_SIMILARITY, le=1, description="The pixel check's threshold, from 0.9 to 1"
    )


class DownloadSettings(_Section):
    deadline: float = Field(30, gt=0, description="Seconds for a whole image")
    max_bytes: int = Field(30_000_000, gt=0, description="The largest image")
    max_redirects: int = Field(5, ge=0, description="For one image")
    per_host: int = Field(6, gt=0, description="Downloads at once from one host")
    attempts: int = Field(3, gt=0, description="Tries in one run, after a passing fault")


class MatcherSettings(_Section):
    radii: tuple[Annotated[PositiveInt, Field(le=30)], ...] = Field(
        (1, 3, 9, 12), min_length=1, description="uMLBP's radii in pixels"
    )


class Settings(_Section):
    contact: str = Field(
        "",
        pattern=r"^[ -~]*$",
        description="Your e-mail address or web page, for the crawler's User-Agent",
    )
    allowed_origins: tuple[Annotated[str, AfterValidator(_origin)], ...] = Field(
        (), description='Private image hosts, such as "http://127.0.0.1:8000"'
    )
    finder: Annotated[str, AfterValidator(_known_finder)] = Field(
        "", description='"mediapipe" or "dlib". After a change, run `curate remeasure`'
    )
    disabled_attributes: tuple[str, ...] = Field((), description="Left out of every stage")
    quality: QualityLimits = Field(default_factory=QualityLimits)
    duplicates: DuplicateSettings = Field(default_factory=DuplicateSettings)
    download: DownloadSettings = Field(default_factory=DownloadSettings)
    matcher: MatcherSettings = Field(default_factory=MatcherSettings)
    attributes: dict[AttributeName, Attribute] = {}


def load_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        return Settings.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise CurateError(f"{path} is not valid TOML in UTF-8: {error}.") from error
    except RecursionError:
        raise CurateError(f"{path} is nested too deeply to be a file of settings.") from None
    except ValidationError as error:
        faults = "; ".join(map(_describe, error.errors()))
        raise CurateError(f"{path} has a wrong setting. {faults}.") from error


def _describe(fault: Any) -> str:
    name = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return f"{name}: no such setting (check its spelling, and the [section] above it)"
    return f"{name}: {fault['msg']}"


def settings_template() -> str:
    """Every setting at its default, commented out so that later defaults apply."""

    def lines_of(model: BaseModel) -> list[str]:
        lines = []
        for name, value in model:
            if isinstance(value, BaseModel):
                lines += ["", f"# [{name}]", *lines_of(value)]
            elif description := type(model).model_fields[name].description:
                lines.append(f"# {name} = {json.dumps(value)}  # {description}")
        return lines

    return "\n".join(
        [
            '# To change a setting, remove the "#" before it and before its [section].',
            "",
            *lines_of(Settings()),
            "",
            "# [attributes.hooded_eyes]",
            '# definition = "A fold of skin hides the upper lid."',
            '# queries = ["hooded eyes adult"]',
            "",
        ]
    )
