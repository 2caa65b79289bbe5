"""A reverse proxy on loopback, which serves another server under a path and nothing elsewhere."""

import threading
from contextlib import contextmanager

import httpx
from werkzeug import Request, Response
from werkzeug.exceptions import NotFound
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.serving import make_server


@contextmanager
def path_proxy(target, prefix):
    """Yields the proxy's origin."""

    @Request.application
    def forward(request):
        url, body = target + request.full_path, request.get_data()
        reply = http.request(request.method, url, headers=dict(request.headers), content=body)
        return Response(
            reply.content, reply.status_code, content_type=reply.headers.get("content-type")
        )

    server = make_server("127.0.0.1", 0, DispatcherMiddleware(NotFound(), {prefix: forward}))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        with httpx.Client(trust_env=False, timeout=60) as http:
            yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
