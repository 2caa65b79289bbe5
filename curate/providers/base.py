"""What all providers share: results, pacing, retries and failure."""

import json
import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, ValidationError, model_validator

from curate.common.licences import licence_url, open_licence
from curate.web.retry import TransientError, retrying
from curate.web.transport import (
    DeadlineError,
    NetworkError,
    TooLargeError,
    Transport,
    read_body,
    retry_after,
)
from data_manifests.errors import CurateError

ATTEMPTS = 3
_DEADLINE, _MAX_BYTES = 60, 20_000_000

Model = TypeVar("Model", bound=BaseModel)


class ProviderError(CurateError):
    """A provider can give no more in this run. The others go on."""


class BusyError(ProviderError, TransientError):
    """Worth another try, after `wait` seconds if the provider says so."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait

    def final(self) -> ProviderError:
        """The error to report once the tries are used up."""
        return ProviderError(f"{self}. {_come_back(max(self.wait or 0, 60))}")


class Result(BaseModel):
    """One picture that a provider offers.

    Attributes
    ----------
    url
        Where to download it.
    creator, credit
        Who made it, and the credit line that the licensor asks for in place of that name.
    licence, terms
        Give `licence` as a name or an address. An open one is respelt; any other moves to `terms`.
    tags
        Tags, categories and descriptions, which are screened for words about children.
    other_urls, other_creators
        Other names of the same picture and creator, under which they may have been forgotten.
    """

    url: str
    title: str | None = None
    creator: str | None = None
    credit: str | None = None
    licence: str | None = None
    terms: str | None = None
    licence_url: str | None = None
    landing_page: str | None = None
    tags: tuple[str, ...] = ()
    other_urls: tuple[str, ...] = ()
    other_creators: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _admit_only_open_licences(self) -> Self:
        stated, self.licence = self.licence, open_licence(self.licence)
        if self.licence:
            self.licence_url = self.licence_url or licence_url(self.licence)
        else:
            self.terms = self.terms or stated
        return self


@dataclass(frozen=True)
class Page:
    """`cursor` is any JSON value that asks for the next page, or None after the last."""

    results: list[Result]
    cursor: Any


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    document: Any  # None where the body is not JSON


class BaseProvider:
    """A service with an address, which `CURATE_<NAME>_URL` replaces.

    `others` names the providers that the same crawl uses.
    """

    name: ClassVar[str]
    default_origin: ClassVar[str | None] = None
    gives_licences: ClassVar[bool] = True

    def __init__(self, transport: Transport, others: Collection[str] = ()) -> None:
        self.origin = self.configured_origin()
        if not self.origin.startswith(("http://", "https://")):
            raise CurateError(
                f"Set {self._variable()} to its address, such as http://127.0.0.1:8888."
            )
        self.transport, self.others = transport, others

    @classmethod
    def configured_origin(cls) -> str:
        return os.environ.get(cls._variable(), "").strip().rstrip("/") or cls.default_origin or ""

    @classmethod
    def notice(cls, contact: str, queries: int) -> str | None:
        """What the user should know before a crawl of this many queries."""
        return None

    @classmethod
    def _variable(cls) -> str:
        return f"CURATE_{re.sub('[^A-Z0-9]', '_', cls.name.upper())}_URL"


class Provider(BaseProvider, ABC):
    """A keyword search. A subclass sets `name` and `default_origin`, and writes `fetch_page`."""

    # Seconds between searches at the public service. A mirror that the user names sets its own.
    interval: float = 1
    # How long a spent quota lasts, where the refusal does not say.
    quota_period: ClassVar[float] = 3600
    _resume_at = 0.0

    def search(self, query: str, cursor: Any = None) -> Page:
        try:
            return retrying(lambda: self.fetch_page(query, cursor), ATTEMPTS, self.transport.closed)
        except BusyError as error:
            raise error.final() from None

    @abstractmethod
    def fetch_page(self, query: str, cursor: Any) -> Page:
        """One page of safe, relevant results. The first page's cursor is None."""

    def pause(self, seconds: float) -> None:
        self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    def ask(self, path: str, params: Mapping[str, Any], **options: Any) -> Reply:
        """Make one request. Trouble that any service can have is raised here."""
        self.transport.closed.wait(self._resume_at - time.monotonic())
        if self.origin == self.default_origin:
            self.pause(self.interval)
        try:
            with self.transport.get(
                self.origin + path, _DEADLINE, params=params, **options
            ) as response:
                body = read_body(response, _MAX_BYTES)
        except NetworkError as error:
            raise BusyError(f"it cannot be reached ({error}); check the network") from None
        except (DeadlineError, TooLargeError):
            raise ProviderError(f"its answer never ended. {_come_back(600)}") from None
        document = None
        with suppress(ValueError, RecursionError):
            # Text after the document is ignored: Flickr's outage notice ends in a stray comma.
            document, _ = json.JSONDecoder().raw_decode(body.decode("utf-8-sig").lstrip())
        reply = Reply(response.status_code, response.headers, document)
        if reply.status == 429:
            raise BusyError(self.quota_message(), self.quota_wait(reply))
        if reply.status >= 500:
            raise BusyError(f"it is down (HTTP {reply.status})", retry_after(reply.headers))
        return reply

    def quota_message(self) -> str:
        return "its quota is spent (HTTP 429)"

    def quota_wait(self, reply: Reply) -> float:
        wait = retry_after(reply.headers)
        return self.quota_period if wait is None else wait

    def parse(self, model: type[Model], reply: Reply) -> Model:
        if reply.status != 200:
            raise ProviderError(f"it refused the search (HTTP {reply.status}). Check its address.")
        try:
            return model.model_validate(reply.document)
        except ValidationError:
            kind = "not JSON" if reply.document is None else "not a list of results"
            raise ProviderError(
                f"its answer is {kind}. Check its address, and that no login page is in the way."
            ) from None


def valid_rows(model: type[Model], rows: Iterable[Any]) -> Iterator[Model]:
    """The rows that fit the model. The others are skipped, so that the page can still be used."""
    for row in rows:
        with suppress(ValidationError):
            yield model.model_validate(row)


def _come_back(seconds: float) -> str:
    when = datetime.now().astimezone() + timedelta(seconds=seconds)
    delay = f"{seconds / 3600:.0f} h" if seconds >= 5400 else f"{seconds / 60:.0f} min"
    return f"Try again in {delay} (after {when:%Y-%m-%d %H:%M}): the crawl goes on from here."
