"""The attributes, and which of them a name or a search query means."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from itertools import pairwise
from typing import Literal

from pydantic import BaseModel, ConfigDict

from data_manifests.errors import CurateError
from data_manifests.files import read_manifest
from data_manifests.minors import speaks_of_a_child

Region = Literal["eyes", "brows"]

_FILLER = frozenset(
    {"a", "an", "the", "of", "with", "wearing", "person", "people", "adult", "adults"}
    | {"face", "faces", "photo", "photos", "portrait", "portraits"}
)
_GENDERED = frozenset({"man", "men", "woman", "women"})
_PERSONS = _GENDERED | {"person", "people", "adult", "adults"}


class Attribute(BaseModel):
    """One describable trait. `region` is what its model sees; `sensitive` hides predictions."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    definition: str
    question: str = ""
    aliases: tuple[str, ...] = ()
    queries: tuple[str, ...] = ()
    contrast_queries: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    region: Region = "eyes"
    sensitive: bool = False


def words_of(text: str) -> list[str]:
    """Split into words, whatever the case, punctuation or Unicode form."""
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold())


def slug(text: str) -> str:
    return "_".join(words_of(text))


def packaged_attributes() -> dict[str, Attribute]:
    entries = read_manifest("attributes")["attributes"]
    return {name: Attribute(**entry) for name, entry in entries.items()}


def portrait_queries() -> list[str]:
    return list(read_manifest("attributes")["portrait_queries"])


def _singulars(text: str) -> set[str]:
    """Its words, with parts of the face in the singular. Not any word: a glass is no eyewear."""
    return {re.sub(r"^(eye|(?:eye)?(?:brow|lid)|bag)s$", r"\1", word) for word in words_of(text)}


def _is_ambiguous(query: str) -> bool:
    """Whether the query rests on a word such as "black" that does not stand before a person."""
    words = words_of(query)
    for phrase in map(words_of, read_manifest("attributes")["ambiguous"]):
        if set(words) - _FILLER - _GENDERED == set(phrase):
            return not any(
                word == phrase[-1] and following in _PERSONS for word, following in pairwise(words)
            )
    return False


class Catalogue(Mapping[str, Attribute]):
    """The attributes in use: the packaged ones and the user's, less the disabled."""

    def __init__(
        self, custom: Mapping[str, Attribute] | None = None, disabled: Iterable[str] = ()
    ) -> None:
        self._known = packaged_attributes()
        for name, attribute in (custom or {}).items():
            if name in self._known:
                raise CurateError(
                    f"curate.toml defines {name}, which is built in. Give yours another name, "
                    f"and put {name} in disabled_attributes if you do not want it."
                )
            self._known[name] = attribute
        self.disabled = frozenset(self._require_known(name) for name in disabled)
        self._active = {n: a for n, a in self._known.items() if n not in self.disabled}
        self._excluded: dict[str, set[str]] = {name: set() for name in self._known}
        for name, attribute in self._known.items():
            for other in map(self._require_known, attribute.excludes):
                if other == name:
                    raise CurateError(f"The attribute {name} cannot exclude itself.")
                self._excluded[name].add(other)
                self._excluded[other].add(name)

    def __getitem__(self, name: str) -> Attribute:
        return self._active[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._active)

    def __len__(self) -> int:
        return len(self._active)

    def find(self, text: str) -> str | None:
        """The attribute, disabled or not, that has this name or alias."""
        wanted = slug(text)
        if wanted in self._known:
            return wanted
        return next((n for n, a in self._known.items() if wanted in map(slug, a.aliases)), None)

    def resolve(self, text: str) -> str:
        """The active attribute that the user means, or an error that lists the choices."""
        name = self._require_known(text)
        if name in self.disabled:
            raise CurateError(f"{name} is in disabled_attributes. Remove it there to use it.")
        return name

    def excluded_by(self, name: str) -> set[str]:
        """The attributes that a face with this one cannot have."""
        return self._excluded[name] - self.disabled

    def question(self, name: str) -> str:
        return self[name].question or f"Who has {name.replace('_', ' ')}?"

    def claims_of(self, query: str) -> dict[str, bool]:
        """What a query says of its results.

        The whole query must match, filler words aside: "black and white photo" and
        "without glasses" name attributes, but do not mean them. A word with other meanings
        must describe a person: "old man" counts, and "old photo" does not.
        """
        if _is_ambiguous(query) and not self._is_listed(query):
            return {}
        return self._match(query, _FILLER, names_only=False) or self._match(
            query, _FILLER | _GENDERED, names_only=True
        )

    def suggested_query(self, name: str) -> str | None:
        """A query that asks for adults and labels them with this attribute, if there is one."""
        if name not in self:
            return None
        for query in (*self[name].queries, f"{name.replace('_', ' ')} adult portrait"):
            if self.claims_of(query).get(name) and not speaks_of_a_child(query):
                return query
        return None

    def _is_listed(self, query: str) -> bool:
        listed = (q for a in self.values() for q in (*a.queries, *a.contrast_queries))
        return slug(query) in map(slug, listed)

    def _match(self, query: str, ignored: frozenset[str], names_only: bool) -> dict[str, bool]:
        def among(phrases: Iterable[str]) -> bool:
            return any(_singulars(phrase) - ignored == wanted for phrase in phrases)

        wanted = _singulars(query) - ignored
        claims = {}
        for name, attribute in self.items() if wanted else ():
            if among((name, *attribute.aliases)) or (not names_only and among(attribute.queries)):
                claims[name] = True
            elif not names_only and among(attribute.contrast_queries):
                claims[name] = False
        return claims

    def _require_known(self, text: str) -> str:
        if name := self.find(text):
            return name
        close = get_close_matches(slug(text), self._known, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(self._known)}."
        raise CurateError(f"There is no attribute {text!r}. {hint}")
