"""A certificate that only the system trusts, as a company's proxy has."""

import ssl
import sys
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import trustme

from curate.web.transport import NetworkError, Transport


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the system's store is no file")
@pytest.mark.parametrize("is_trusted", [True, False])
def test_the_systems_certificates_count(tmp_path, monkeypatch, is_trusted):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    (authority if is_trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "system.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "system.pem"))
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.handle_request, daemon=True).start()
        try:
            with Transport("").get(f"https://127.0.0.1:{server.server_port}/", 60) as reply:
                outcome = reply.status_code
        except NetworkError as error:
            outcome = "refused" if "certificate" in str(error) else error
    assert outcome == (200 if is_trusted else "refused")
