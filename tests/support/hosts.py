"""A loopback web server whose every answer a test sets."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Reply:
    """`body` is bytes, a JSON value, or an iterator of chunks to stream."""

    body: object = b""
    status: int = 200
    headers: list = field(default_factory=list)


@dataclass
class Request:
    target: str
    path: str
    query: dict
    headers: object
    time: float


def redirect(url):
    return Reply(status=302, headers=[("Location", url)])


def in_turn(*replies):
    """A route that gives each reply once, and then the last for ever."""
    waiting = list(replies)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        parts = urlsplit(self.path)
        request = Request(
            self.path, parts.path, dict(parse_qsl(parts.query)), self.headers, time.monotonic()
        )
        self.server.requests.append(request)
        reply = self.server.routes.get(parts.path, Reply(status=404))
        reply = reply(request) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = (
            json.dumps(reply.body).encode() if isinstance(reply.body, dict | list) else reply.body
        )
        self.close_connection = not isinstance(body, bytes)
        length = (
            [("Connection", "close")] if self.close_connection else [("Content-Length", len(body))]
        )
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in (*reply.headers, *length):
                self.send_header(name, str(value))
            self.end_headers()
            for chunk in body if self.close_connection else [body]:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


class Host(ThreadingHTTPServer):
    """`routes` maps a path to a body, a `Reply`, or a function of the `Request` that gives one."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.routes, self.requests = {}, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def put(self, path, reply):
        self.routes[path] = reply
        return self.url + path

    def asked(self, path):
        return [request for request in self.requests if request.path == path]

    def handle_error(self, *_):
        """Clients hang up on purpose here."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
