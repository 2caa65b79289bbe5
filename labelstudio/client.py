"""A connection to a Label Studio server, whose errors never show a token or a cookie."""

import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from data_manifests.errors import CurateError

# A request that timed out may still have been carried out, so the SDK must not send it again.
ONCE = {"max_retries": 0}


@dataclass(frozen=True)
class Connection:
    """`account` is the e-mail address of the token's owner."""

    url: str
    sdk: Any
    http: Any
    account: str

    def request(self, method: str, path: str, **options: Any) -> Any:
        """For the routes that the SDK lacks or gets wrong."""
        headers = self.sdk.get_auth_headers()
        response = self.http.request(method, self.url + path, headers=headers, **options)
        return response.raise_for_status()

    def people(self) -> dict[int, str]:
        return {user.id: user.email for user in self.sdk.users.list()}

    def invite_link(self) -> str:
        link = urlsplit(self.request("GET", "/api/invite").json()["invite_url"])
        return f"{self.url}{link.path}?{link.query}"


@contextmanager
def connect(url: str, token: str) -> Iterator[Connection]:
    """Connect with a legacy or a personal access token. Faults in the block are translated."""
    import httpx
    import truststore
    from label_studio_sdk import LabelStudio

    url, token = url.strip().rstrip("/"), token.strip()
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?(/[^@\s]*)?", url):
        raise CurateError(
            "LABEL_STUDIO_URL must be a plain address, such as http://localhost:8080."
        )
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise CurateError("LABEL_STUDIO_API_KEY holds characters that no token has. Copy it again.")
    is_local = urlsplit(url).hostname in ("127.0.0.1", "localhost")
    trusted = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    with explained(url), httpx.Client(timeout=300, trust_env=not is_local, verify=trusted) as http:
        sdk = LabelStudio(base_url=url, api_key=token, httpx_client=http, timeout=300)
        account = getattr(sdk.users.whoami(request_options=ONCE), "email", None)
        if not account:
            raise CurateError(_refusal(url, 200))
        yield Connection(url, sdk, http, account)


@contextmanager
def explained(url: str) -> Iterator[None]:
    """Turn a failed request in the block into an error that the user can act on."""
    import httpx
    from label_studio_sdk.core.api_error import ApiError

    # Each error is raised `from None`, since the original holds the headers.
    try:
        yield
    except ApiError as error:
        raise CurateError(_refusal(url, error.status_code)) from None
    except httpx.HTTPStatusError as error:
        raise CurateError(_refusal(url, error.response.status_code)) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise CurateError(
            f"Label Studio at {url} cannot be reached ({type(error).__name__}). "
            "Start it, then run this again: nothing is lost."
        ) from None


def _refusal(url: str, status: int | None) -> str:
    if status in (401, 403):
        return (
            f"Label Studio at {url} refused the token (HTTP {status}). Set LABEL_STUDIO_API_KEY "
            "to a personal access token from its Account & Settings page."
        )
    return (
        f"The server at {url} did not answer as Label Studio should (HTTP {status}). "
        "Check the address and the server's log, then run this again: nothing is lost."
    )
