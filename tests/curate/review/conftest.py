import shutil

import pytest

import curate
from tests.support.annotators import Annotator
from tests.support.database import relabel, sql
from tests.support.faces import subject_folders


@pytest.fixture(scope="session")
def _thirty_faces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    photos = subject_folders(folder / "photos", range(1, 31), [1])
    built = curate.Workspace(folder / "workspace")
    for start in "s0", "s1", "s2", "s3":  # In parts, which is quicker than starting workers.
        curate.add(
            built, photos.glob(f"{start}*"), attribute="old", licence="CC BY 4.0", creator="AT&T"
        )
    sql(built, "UPDATE statements SET origin = 'keyword', voice = 'elderly man portrait'")
    relabel(built)
    built.close()
    return built.root


@pytest.fixture
def thirty_faces(_thirty_faces, workspace):
    """A keyword says that they are old."""
    shutil.copytree(_thirty_faces, workspace.root, dirs_exist_ok=True)
    return workspace


@pytest.fixture
def corpus(thirty_faces, own_server):
    return thirty_faces


@pytest.fixture(scope="session")
def annotator(label_studio):
    return Annotator(label_studio)


@pytest.fixture(scope="session")
def colleague(label_studio):
    return Annotator(label_studio)


@pytest.fixture(scope="session")
def newcomer(label_studio):
    return Annotator(label_studio)


@pytest.fixture
def use_foreign_server(corpus, label_studio, monkeypatch):
    """Call it to treat the server as one that the user runs, which records no earlier saves."""

    def use():
        corpus.label_studio.unlink()
        monkeypatch.setenv("LABEL_STUDIO_URL", label_studio.url)
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", label_studio.server.login.token)

    return use
