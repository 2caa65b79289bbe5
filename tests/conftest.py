import json
import shutil
from contextlib import ExitStack

import pytest
from hypothesis import settings
from typer.testing import CliRunner

import curate
from curate.cli import app
from curate.providers import PROVIDERS
from curate.tables.cells import write_csv
from data_manifests.demo_labels import demo_labels
from tests.support import faces
from tests.support.hosts import Host
from tests.support.providers import FLICKR_KEY

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a costly fixture run in one process: each file's, and the server's."""
    for item in items:
        needs_server = "label_studio" in item.fixturenames
        item.add_marker(
            pytest.mark.xdist_group("server" if needs_server else item.nodeid.partition("::")[0])
        )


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
def _labelled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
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
    return built.root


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
