"""Who may talk to the server, and what a browser may do with its answers."""

import secrets

from flask import Flask, Response, abort, request

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    # A face in the browser's cache would outlive `forget`.
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


def guard(app: Flask, token: str) -> None:
    """Refuse every request that lacks the token, or that another site's page made.

    The token is in each URL and not in a cookie, since a browser sends a cookie to every port of
    a host, and so to any other local server.
    """
    # Any port, since an SSH tunnel may use another. Other names are DNS rebinding.
    app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]

    @app.before_request
    def check() -> None:
        own = f"http://{request.host}"
        from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        # A link to the page itself may well be followed from a notebook.
        if request.headers.get("Origin", own) != own or (from_elsewhere and request.path != "/"):
            abort(403, "Requests from other sites are refused.")
        given = request.args.get("token", "")
        if request.endpoint != "static" and not secrets.compare_digest(
            given.encode(), token.encode()
        ):
            abort(
                403,
                "This address lacks the token, or has that of an earlier run. "
                "Open the address that `curate browse` printed.",
            )

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
