import json
import os
import shutil
from contextlib import ExitStack, nullcontext
from unittest.mock import patch

import pytest
from filelock import FileLock
from hypothesis import settings
from typer.testing import CliRunner

import curate
from curate.cli import app
from curate.common import workers
from curate.providers import PROVIDERS
from curate.tables.cells import write_csv
from data_manifests.demo_labels import demo_labels
from tests.support import browsers, faces
from tests.support.hosts import Host
from tests.support.providers import FLICKR_KEY

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


def pytest_configure():
    """The tests already fill every core, so the processes that start from here take few."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", LOKY_MAX_CPU_COUNT="2")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Tests that share a costly fixture run in one process: each file's, and the server's.

    The longest start first, so that no process is left working alone at the end.
    """

    def needs_server(item):
        return "label_studio" in item.fixturenames

    for item in items:
        group = "server" if needs_server(item) else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))
    top = config.rootpath / "tests"
    items.sort(key=lambda item: (not needs_server(item), item.path.parent != top))


@pytest.fixture(scope="session", autouse=True)
def _one_pool():
    """Worker processes take seconds to load their libraries, so the same ones serve every test.

    A command that runs in a process of its own still starts and ends its own.
    """
    with workers._local_pool() as pool:
        pool.run(int)  # So that they start here, and not in the first test's folder.
        with patch.object(workers, "_local_pool", lambda: nullcontext(pool)):
            yield


@pytest.fixture(scope="module", autouse=True)
def _one_chromium():
    yield
    browsers.close_chromium()


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test can reach a real provider, or a workspace or server of the developer's."""
    for name in "CURATE_WORKSPACE", "LABEL_STUDIO_URL", "LABEL_STUDIO_API_KEY", "FLICKR_API_KEY":
        monkeypatch.delenv(name, raising=False)
    for name in PROVIDERS:
        monkeypatch.setenv(f"CURATE_{name.upper()}_URL", "not-set-by-this-test")
    (cache := tmp_path.with_name(f"{tmp_path.name}-openimages")).mkdir()
    monkeypatch.setenv("CURATE_OPENIMAGES_CACHE", str(cache))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def new_host():
    with ExitStack() as stack:
        yield lambda: stack.enter_context(Host())


@pytest.fixture
def host(new_host, monkeypatch):
    """A host that stands for every provider, and so may serve images too."""
    started = new_host()
    for name in PROVIDERS:
        monkeypatch.setenv(f"CURATE_{name.upper()}_URL", started.url)
    monkeypatch.setenv("CURATE_FLICKR_KEY", FLICKR_KEY)
    return started


@pytest.fixture
def workspace(tmp_path):
    opened = curate.Workspace(tmp_path / "curate-workspace")
    yield opened
    opened.close()


@pytest.fixture
def configure(workspace):
    def write(text):
        workspace.root.mkdir(exist_ok=True)
        workspace.settings_file.write_text(text)

    return write


class Cli:
    def __call__(self, *arguments, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)

    def error(self, *arguments):
        return self(*arguments, status=1).stderr


@pytest.fixture
def cli():
    return Cli()


@pytest.fixture(scope="session")
def _labelled(tmp_path_factory, worker_id):
    """Whichever process asks first builds it for all."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "labelled"
    with FileLock(f"{folder}.lock"):
        if not (folder / "built").exists():
            _build_labelled(folder)
            (folder / "built").touch()
    return folder / "workspace"


def _build_labelled(folder):
    subjects, photos = range(1, 21), (1, 3, 4, 6, 7, 9)
    rows = []
    for subject in subjects:
        faces.subject_folders(folder / "photos", [subject], photos)
        split = "test" if subject in (2, 9, 13, 16) else "train"
        for photo in photos:
            glasses = demo_labels(subject, photo)["eyeglasses"]
            # The last column stands for a sensitive attribute, and says nothing of these people.
            rows.append((f"photos/s{subject:02}/{photo}.jpg", subject, split, glasses, subject % 2))
    table = folder / "labels.csv"
    table.write_bytes(write_csv(("file", "subject", "split", "eyeglasses", "white"), rows))
    built = curate.Workspace(folder / "workspace")
    curate.add(built, [folder / "photos"], labels=[table], licence="CC BY 4.0", creator="AT&T")
    curate.train_attributes(built)
    built.close()


@pytest.fixture
def trained(_labelled, workspace):
    """Subjects 1 to 20 as a corpus, with models of `eyeglasses` and of a sensitive attribute."""
    shutil.copytree(_labelled, workspace.root)
    return workspace


@pytest.fixture(scope="session")
def label_studio(tmp_path_factory):
    """One real server for all tests, since its first start takes most of a minute."""
    with curate.serve(curate.Workspace(tmp_path_factory.mktemp("server")), port=0) as serving:
        yield serving


@pytest.fixture
def own_server(label_studio, workspace):
    """Make that server the workspace's own. Call for it after whatever fills the workspace."""
    workspace.make_root()
    workspace.label_studio.symlink_to(label_studio.server.folder)
    return label_studio
