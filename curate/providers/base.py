"""What all providers share: results, pacing, retries and failure."""

import json
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ValidationError

from curate.web.transport import (
    DeadlineError,
    NetworkError,
    TooLargeError,
    Transport,
    read_body,
    retry_after,
)
from data_manifests.errors import CurateError

_ATTEMPTS, _LONGEST_WAIT = 3, 65
_DEADLINE, _MAX_BYTES = 60, 20_000_000

Model = TypeVar("Model", bound=BaseModel)


class ProviderError(CurateError):
    """A provider can give no more in this run. The others go on."""


class BusyError(ProviderError):
    """Worth another try, after `wait` seconds if the provider says so."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class Result(BaseModel):
    """One picture. `licence` is None unless it is an open one."""

    url: str
    title: str | None = None
    creator: str | None = None
    licence: str | None = None
    licence_url: str | None = None
    landing_page: str | None = None
    # Tags, categories and descriptions, which are screened for words about children.
    tags: tuple[str, ...] = ()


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


class Provider(ABC):
    name: ClassVar[str]
    default_origin: ClassVar[str | None]
    gives_licences: ClassVar[bool] = True
    # Seconds between searches at the public service. A mirror that the user names sets its own.
    interval: ClassVar[float]
    # How long a spent quota lasts, where the refusal does not say.
    quota_period: ClassVar[float] = 3600

    def __init__(self, transport: Transport) -> None:
        variable = f"CURATE_{self.name.upper()}_URL"
        origin = os.environ.get(variable, "").strip().rstrip("/") or self.default_origin
        if not origin or not origin.startswith(("http://", "https://")):
            raise CurateError(f"Set {variable} to its address, such as http://127.0.0.1:8888.")
        self.origin = origin
        self._transport = transport
        self._resume_at = 0.0

    def search(self, query: str, cursor: Any = None) -> Page:
        for attempt in range(1, _ATTEMPTS + 1):
            self._transport.closed.wait(self._resume_at - time.monotonic())
            try:
                return self.fetch_page(query, cursor)
            except BusyError as error:
                wait = error.wait if error.wait is not None else 0.5 * 2**attempt
                if wait > _LONGEST_WAIT or attempt == _ATTEMPTS:
                    raise ProviderError(f"{error}. {_come_back(max(wait, 60))}") from None
                self.pause(wait)
        raise AssertionError("unreachable")

    @abstractmethod
    def fetch_page(self, query: str, cursor: Any) -> Page:
        """One page of safe, relevant results. The first page's cursor is None."""

    def pause(self, seconds: float) -> None:
        self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    def ask(self, path: str, params: Mapping[str, Any], **options: Any) -> Reply:
        """Make one request. Trouble that any service can have is raised here."""
        if self.origin == self.default_origin:
            self.pause(self.interval)
        try:
            with self._transport.get(
                self.origin + path, _DEADLINE, params=params, **options
            ) as response:
                body = read_body(response, _MAX_BYTES)
        except NetworkError as error:
            raise BusyError(f"it cannot be reached ({error}); check the network") from None
        except (DeadlineError, TooLargeError):
            raise ProviderError(f"its answer never ended. {_come_back(600)}") from None
        document = None
        with suppress(ValueError, RecursionError):
            document = json.loads(body)
        reply = Reply(response.status_code, response.headers, document)
        if reply.status == 429:
            raise BusyError("its quota is spent (HTTP 429)", self.quota_wait(reply))
        if reply.status >= 500:
            raise BusyError(f"it is down (HTTP {reply.status})", retry_after(reply.headers))
        return reply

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
    """One odd row must not cost the page."""
    for row in rows:
        with suppress(ValidationError):
            yield model.model_validate(row)


def _come_back(seconds: float) -> str:
    when = datetime.now().astimezone() + timedelta(seconds=seconds)
    delay = f"{seconds / 3600:.0f} h" if seconds >= 5400 else f"{seconds / 60:.0f} min"
    return f"Try again in {delay} (after {when:%Y-%m-%d %H:%M}): the crawl goes on from here."
