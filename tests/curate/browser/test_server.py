import io
import itertools
import json
import mimetypes
import re
import signal
import socket
import subprocess
import sys

import httpx
import numpy as np
import psutil
import pytest
from PIL import Image

import curate
from curate.browser.pictures import KINDS
from tests.support.database import plant, sql
from tests.support.faces import encoded, face, save


def client(url):
    address = httpx.URL(url)
    base = address.copy_with(query=None)
    return httpx.Client(base_url=base, params=address.params, trust_env=False, timeout=60)


@pytest.fixture
def http(varied):
    with curate.browse(varied) as browsing, client(browsing.url) as opened:
        yield opened


def id_of(workspace, name):
    (record,) = curate.list_records(workspace, source=name)
    return record.id


def test_the_command_prints_its_address_and_serves_on_loopback_until_stopped(varied):
    command = [sys.executable, "-m", "curate", "browse", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            lines = itertools.takewhile(lambda line: line != "}\n", process.stdout)
            with client(json.loads("".join(lines) + "}")["url"]) as http:
                assert len(http.get("/api/page").json()["tiles"]) == 18
            sockets = psutil.Process(process.pid).net_connections()
            assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0


def test_a_port_in_use_and_a_missing_workspace_are_named(varied, tmp_path):
    with curate.browse(varied) as first, pytest.raises(curate.CurateError, match="Port"):
        curate.browse(varied, first.port).__enter__()
    socket.create_server(("127.0.0.1", first.port)).close()
    with pytest.raises(curate.CurateError, match="no workspace"):
        curate.browse(curate.Workspace(tmp_path / "mistyped")).__enter__()


def test_only_the_page_itself_is_answered(http, varied):
    record = id_of(varied, "person-01")
    for path in "/", "/api/page", "/api/history", f"/pictures/{record}/face":
        assert http.get(path).headers["Cache-Control"] == "no-store"
        assert httpx.get(http.base_url.join(path), trust_env=False).status_code == 403
        assert http.get(path, params={"token": "é"}).status_code == 403
        assert http.get(path, headers={"Host": "example.org"}).status_code == 400
        assert http.get(path, headers={"Host": "localhost:9000"}).status_code == 200
    for headers in (
        {"Origin": "http://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert http.post("/api/exclude", json={"ids": [record]}, headers=headers).status_code == 403
    assert len(curate.list_records(varied, "kept")) == 12
    assert "default-src 'none'" in http.get("/").headers["Content-Security-Policy"]


def test_a_bad_request_changes_nothing(http, varied):
    folder = curate.list_records(varied)[0].source.rpartition("/")[0]
    steps = curate.history(varied)
    for ids in [], [folder]:
        for path in "/api/erase", "/api/restore", "/api/exclude":
            assert http.post(path, json={"ids": ids, "dry_run": False}).status_code == 409
    assert http.post("/api/keep", json={"ids": [id_of(varied, "marked-one")]}).status_code == 409
    assert http.post("/api/label", json={"ids": "a"}).status_code == 400
    assert http.get("/api/page", params={"sort": "likeness"}).status_code == 400
    assert http.get("/api/page", params={"after": "["}).status_code == 400
    assert curate.history(varied) == steps
    assert len(curate.status(varied).removals) == 2


def test_no_picture_that_may_be_of_a_minor_is_served(http, varied):
    record = id_of(varied, "person-02")
    assert {http.get(f"/pictures/{record}/{kind}").status_code for kind in KINDS} == {200}
    # The pixels are deleted a moment after this decision, and must not be served in between.
    plant(varied, landing_page="https://example.org/")
    sql(varied, "UPDATE images SET cause = 'minor' WHERE record_id = ?", (record,))
    assert {http.get(f"/pictures/{record}/{kind}").status_code for kind in KINDS} == {404}
    detail = http.get(f"/api/records/{record}").json()
    assert (detail["shown"], detail["landmarks"], detail["links"]) == (False, None, {})


@pytest.mark.parametrize("kind", ["TIFF", "HEIF", "JPEG"])
def test_the_original_is_an_upright_jpeg_of_bounded_size(http, varied, tmp_path, kind):
    upright, exif = face(21).resize((1472, 1792)), Image.Exif()
    exif[0x0112] = 6
    on_its_side = encoded(upright.rotate(90, expand=True), kind, exif=exif.tobytes())
    curate.add(varied, save(tmp_path / f"turned.{kind.lower()}", on_its_side))
    reply = http.get(f"/pictures/{id_of(varied, 'turned.')}/original")
    shown = Image.open(io.BytesIO(reply.content))
    assert (shown.format, shown.size, dict(shown.getexif())) == ("JPEG", (1314, 1600), {})
    assert np.abs(np.asarray(shown, float) - np.asarray(upright.resize(shown.size))).mean() < 3


def test_damaged_models_stop_only_the_ranking(varied):
    save(varied.attributes_file, b"PK json.npy, and then cut short")
    with curate.browse(varied) as browsing, client(browsing.url) as http:
        assert "cannot be ranked" in http.get("/api/corpus").json()["problem"]
        assert len(http.get("/api/page").json()["tiles"]) == 18


def test_scripts_and_styles_have_their_types_whatever_the_system_says(varied, monkeypatch):
    mimetypes.init()
    for suffix in ".js", ".css":
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    with curate.browse(varied) as browsing, client(browsing.url) as http:
        names = re.findall(r'"([^"]+\.(?:js|css))["?]', http.get("/").text)
        types = {http.get(name).headers["Content-Type"].partition(";")[0] for name in names}
    assert types == {"text/javascript", "text/css"}
