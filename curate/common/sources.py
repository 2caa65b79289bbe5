"""A path or URL on its way into the corpus, and what became of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from curate.common.names import source_id

RefusalKind = Literal["rejected", "failed", "passing"]


class RefusalError(Exception):
    """Why one source gives no image. It is recorded, and the job goes on.

    `rejected` is our choice, `failed` is the source's fault, and `passing` may mend itself.
    """

    def __init__(self, reason: str, kind: RefusalKind = "failed") -> None:
        super().__init__(reason)
        self.reason, self.kind = reason, kind


@dataclass(frozen=True)
class Provenance:
    provider: str | None = None
    query: str | None = None
    title: str | None = None
    creator: str | None = None
    licence: str | None = None
    licence_url: str | None = None
    landing_page: str | None = None
    subject: str | None = None
    split: str | None = None
    # From an export's manifest: the face's id there, and whether a person had seen it.
    manifest_id: str | None = None
    reviewed: bool | None = None


@dataclass(frozen=True)
class Source:
    """A path or URL, with what is said of it.

    `claims` maps an origin and a witness (a query or a table) to all that the witness says. `stamp`
    changes when a file does. `tags` are only screened for words about children, and not stored.
    """

    name: str
    crawled: bool
    provenance: Provenance = Provenance()
    claims: Mapping[tuple[str, str], Mapping[str, bool | None]] = field(default_factory=dict)
    stamp: str | None = None
    tags: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return source_id(self.name)
