import bz2
import hashlib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from data_manifests import model_files
from data_manifests.downloads import ModelFile
from data_manifests.errors import CurateError

WEIGHTS = b"weights"
SHA256 = hashlib.sha256(WEIGHTS).hexdigest()
locate = model_files.locate_model.__wrapped__


@pytest.fixture
def published(tmp_path, monkeypatch):
    """A folder that stands for a model's web host and for the package index, and an empty cache."""
    folder = tmp_path / "published"
    folder.mkdir()
    (folder / "packed.dat.bz2").write_bytes(bz2.compress(WEIGHTS))
    with zipfile.ZipFile(folder / "nets-1-py3-none-any.whl", "w") as wheel:
        for name in "first", "second":
            wheel.writestr(f"nets/modules/{name}.tflite", WEIGHTS)
        metadata = "Metadata-Version: 2.1\nName: nets\nVersion: 1\nRequires-Dist: jax\n"
        wheel.writestr("nets-1.dist-info/METADATA", metadata)
        wheel.writestr("nets-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("nets-1.dist-info/RECORD", "")
    (tmp_path / "uv.toml").write_text(f"no-index = true\nfind-links = ['{folder}']\n")
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    monkeypatch.setenv("CURATE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CURATE_MODELS", raising=False)
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        url = f"http://127.0.0.1:{server.server_port}/packed.dat.bz2"
        models = {
            "packed": ModelFile("packed.dat", SHA256, url=url),
            "first": ModelFile("first.tflite", SHA256, wheel="nets==1"),
            "second": ModelFile("second.tflite", SHA256, wheel="nets==1"),
        }
        monkeypatch.setattr(model_files, "model_files", lambda: models)
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder
        server.shutdown()


def cached(tmp_path):
    return {path.name for path in (tmp_path / "cache").iterdir()} - {"models.lock"}


def test_first_uses_at_once_leave_whole_files_and_nothing_else(published, tmp_path):
    with ThreadPoolExecutor(6) as threads:
        paths = list(threads.map(locate, ["packed", "first", "second"] * 2))
    assert {path.read_bytes() for path in paths} == {WEIGHTS}
    assert cached(tmp_path) == {"packed.dat", "first.tflite", "second.tflite"}


@pytest.mark.parametrize("name", ["packed", "first"])
def test_a_failed_download_says_what_to_do(published, tmp_path, name):
    for path in published.iterdir():
        path.unlink()
    with pytest.raises(CurateError, match=rf"{name}\.\w+ is missing.*CURATE_MODELS"):
        locate(name)
    assert not cached(tmp_path)


@pytest.mark.parametrize("served", [bz2.compress(b"other"), bz2.compress(WEIGHTS)[:-9], b"<html>"])
def test_a_wrong_download_is_not_kept(published, tmp_path, served):
    (published / "packed.dat.bz2").write_bytes(served)
    with pytest.raises(CurateError, match="could not be fetched"):
        locate("packed")
    assert not cached(tmp_path)


def test_the_users_folder_comes_first_and_need_not_hold_all(published, tmp_path, monkeypatch):
    monkeypatch.setenv("CURATE_MODELS", str(tmp_path))
    (tmp_path / "packed.dat").write_bytes(WEIGHTS)
    assert locate("packed") == tmp_path / "packed.dat"
    assert locate("first") == tmp_path / "cache/first.tflite"


def test_a_damaged_file_or_a_wrong_folder_is_named(published, tmp_path, monkeypatch):
    monkeypatch.setenv("CURATE_MODELS", str(tmp_path))
    (tmp_path / "first.tflite").write_bytes(b"junk")
    with pytest.raises(CurateError, match=r"first\.tflite is damaged"):
        locate("first")
    monkeypatch.setenv("CURATE_MODELS", str(tmp_path / "typo"))
    with pytest.raises(CurateError, match=r"typo\) is not a folder"):
        locate("first")
