"""A path or URL on its way into the corpus, and what became of it."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal
from urllib.parse import unquote

from curate.common.bars import Cause
from curate.common.names import source_id
from curate.common.statements import Statement, Topic

RefusalKind = Literal["rejected", "failed", "passing"]


class RefusalError(Exception):
    """Why one source gives no image. It is recorded, and the job goes on.

    `rejected` is our choice, `failed` is the source's fault, and `passing` may mend itself.
    """

    def __init__(
        self, reason: str, kind: RefusalKind = "failed", cause: Cause | None = None
    ) -> None:
        super().__init__(reason)
        self.reason, self.kind, self.cause = reason, kind, cause

    @classmethod
    def unlicensed(cls, detail: str) -> "RefusalError":
        return cls(f"{Cause.UNLICENSED}: {detail}", "rejected", Cause.UNLICENSED)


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

    `stamp` changes when a file does. `tags` are only screened for words about children and
    artworks, and not stored.
    """

    name: str
    crawled: bool
    provenance: Provenance = Provenance()
    said: tuple[Statement, ...] = ()
    stamp: str | None = None
    tags: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return source_id(self.name)

    @property
    def size(self) -> int | None:
        """The bytes of its file, or of the archive that it lies in. Not known of a URL."""
        return int(self.stamp.partition(" ")[0]) if self.stamp and not self.crawled else None

    @property
    def words(self) -> tuple[str, ...]:
        """A URL's title, file name and tags."""
        file_name = PurePosixPath(unquote(self.name.partition("?")[0])).name
        return self.provenance.title or "", file_name, *self.tags

    @property
    def is_vouched_for(self) -> bool:
        return any(said.topic == Topic.ADULTS for said in self.said)

    def statements(self) -> tuple[Statement, ...]:
        """Its provenance, and all else that is said of it."""
        facts = dict(vars(self.provenance))
        url = facts.pop("licence_url")
        given = (
            Statement(topic, value, detail=url if topic == Topic.LICENCE else None)
            for topic, value in facts.items()
            if value is not None or (url and topic == Topic.LICENCE)
        )
        return *given, *self.said
