"""The examples in docstrings and in the manual, run among the files that they name."""

import doctest
import re
import shutil
import webbrowser
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image, ImageFilter
from sklearn.pipeline import make_pipeline

import curate
from attributes.classifier import AttributeClassifier
from curate.browser.server import Browsing
from curate.tables.cells import write_csv
from data_manifests.demo_labels import demo_labels
from labelstudio.server import Server
from tests.support.annotators import Annotator
from tests.support.faces import encoded, face, infrared_eye, jpeg, save, subject_folders
from tests.support.marks import mark_for_removal
from tests.support.providers import Hit, offer

PROJECT = Path(__file__).parents[1]
PACKAGES = "attributes", "curate", "data_manifests", "labelstudio", "periocular"
NEED_THE_SERVER = "push", "pull", "review_status", "exclude"


def find_examples():
    """Each docstring that has examples, by the name of its function or class."""
    found = {}
    for path in sorted(path for name in PACKAGES for path in (PROJECT / name).rglob("*.py")):
        if ">>> " in path.read_text("utf-8"):
            module = import_module(".".join(path.relative_to(PROJECT).with_suffix("").parts))
            for test in doctest.DocTestFinder().find(module, globs={}):
                if test.examples:
                    assert found.setdefault(test.name.rpartition(".")[2], test) is test
    return found


EXAMPLES = find_examples()
# It is one call, which takes long, and test_whole_chain.py makes it.
del EXAMPLES["demo"]
PAGES = {
    page.name: blocks
    for page in (PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md")))
    if (blocks := re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
}


class ShownOutput(doctest.OutputChecker):
    """An example that shows no output must run, and may print anything."""

    def check_output(self, want, got, flags):
        return not want or super().check_output(want, got, flags)


def run(name, **names):
    test, report = EXAMPLES[name], []
    test.globs = {"curate": curate, "np": np, "webbrowser": webbrowser} | names
    runner = doctest.DocTestRunner(ShownOutput(), verbose=False, optionflags=doctest.ELLIPSIS)
    with (
        patch.object(Browsing, "wait"),
        patch.object(Server, "wait"),
        patch.object(webbrowser, "open"),
    ):
        failed, tried = runner.run(test, out=report.append)
    assert tried
    assert not failed, "".join(report)


def lay_out_files():
    subjects, photos = range(1, 17), (1, 4, 9)
    subject_folders(Path("photos"), subjects, photos)
    rows = [
        (f"photos/s{s:02}/{p}.jpg", "test" if s in (2, 9, 13, 16) else "train", *labels)
        for s in subjects
        for p in photos
        for labels in [(demo_labels(s, p)["eyeglasses"], s % 2, s // 2 % 2)]
    ]
    header = "file", "split", "eyeglasses", "old", "thick_eyebrows"
    save(Path("labels.csv"), write_csv(header, rows))
    save(Path("corrections.csv"), b"file,eyeglasses,old\nphotos/a.jpg,no,no\n")
    save(Path("photos/soft-focus.jpg"), face(18).filter(ImageFilter.GaussianBlur(4)))
    subject_folders(Path("training"), range(21, 31), (1, 3))
    subject_folders(Path("enrolled"), (33, 34, 35), (1, 3))
    others = {
        "photos/a": (17, 1),
        "photos/statues/1": (19, 1),
        "photos/blurred/1": (20, 1),
        "staff/ada/1": (32, 1),
        "staff/ada/2": (32, 3),
        "staff/ben/1": (33, 1),
        "staff/ben/2": (33, 3),
        **dict.fromkeys(("probe", "portrait", "new", "badge"), (34, 2)),
        "door": (34, 1),
    }
    for name, which in others.items():
        save(Path(f"{name}.jpg"), jpeg(*which))
    group = Image.new("RGB", (368, 224))
    group.paste(face(32, 2))
    group.paste(face(33, 2), (184, 0))
    save(Path("group.jpg"), group)


@pytest.fixture(scope="module")
def _study(tmp_path_factory):
    """Its folder, and a copy. A workspace knows files by their whole path, so it cannot move."""
    folder = tmp_path_factory.mktemp("study")
    with pytest.MonkeyPatch.context() as here:
        here.chdir(folder)
        lay_out_files()
        built = curate.Workspace("built")
        curate.add(built, "photos", labels="labels.csv")
        curate.train_attributes(built)
        curate.train_attributes(built, reducer="lda")
        built.close()
    return folder, shutil.copytree(folder, tmp_path_factory.mktemp("copy") / "study")


@pytest.fixture
def study(_study, monkeypatch):
    """A corpus with two runs of models, as it was built, whatever other examples did to it."""
    folder, copy = _study
    shutil.rmtree(folder)
    monkeypatch.chdir(shutil.copytree(copy, folder))
    opened = curate.Workspace("built")
    yield opened
    opened.close()


def arrays():
    features = np.random.default_rng(0).normal(size=(60, 8))
    names = {"features": features, "labels": features[:, 0] > 0, "people": np.arange(60) // 2}
    return names | {"new_features": 3 * np.eye(8)[:1]}


def prepare(name, workspace, host):
    """Do what the example takes as done. Returns the variables that it takes as set."""
    match name:
        case "add":
            return {"workspace": curate.Workspace()}
        case "crawl":
            offer(host, [Hit(host.put(f"/{n}.jpg", jpeg(n))) for n in (1, 2, 3)])
            return {"workspace": curate.Workspace()}
        case "AttributeClassifier":
            return arrays() | {"AttributeClassifier": AttributeClassifier}
        case "EyeFeatures":
            paths = sorted(Path("training").glob("*/*"))
            tools = {"make_pipeline": make_pipeline, "AttributeClassifier": AttributeClassifier}
            return tools | {"paths": paths, "labels": np.arange(len(paths)) // 2 % 2}
        case "train_attributes":
            ids = curate.FaceDataset(workspace).ids
            return {"ids": ids, "vectors": np.random.default_rng(0).normal(size=(len(ids), 8))}
        case "Capture":
            save(Path("infrared/ada/1.png"), encoded(infrared_eye(160, 120, 50), "PNG"))
        case "check":
            (lost,) = (p for p in workspace.stored_originals() if p.read_bytes() == jpeg(17))
            lost.unlink()
        case "evaluate":
            paths = [f"enrolled/s{s}/{p}.jpg" for s in (33, 34, 35) for p in (1, 3)]
            rows = [(p, p[9:12], *(("gallery", ""), ("probe", "pose"))["3.j" in p]) for p in paths]
            save(Path("protocol.csv"), write_csv(("path", "subject", "role", "condition"), rows))
            np.savez("mine.npz", paths=paths, embeddings=np.eye(3).repeat(2, axis=0))
        case "forget":
            Path("training/s21").rename("training/s101")
            curate.train_matcher(workspace, "training")
        case "identify" | "list_gallery" | "unenroll":
            curate.enroll(workspace, "staff")
        case "readmit":
            curate.enroll(workspace, "staff")
            curate.forget(workspace, subjects="ben")
        case "import_model" | "predict":
            curate.export_model(workspace, "brows.npz")
        case "inspect":
            shutil.copy("photos/s01/1.jpg", "photos/s02/4.jpg")
        case "remove":
            curate.add(workspace, subject_folders(Path("wrong-folder"), (38, 39), [1]))
        case "erase_marked" | "restore_marked":
            mark_for_removal(workspace, "photos/a.jpg")
    return {}


@pytest.mark.parametrize("name", sorted(EXAMPLES.keys() - set(NEED_THE_SERVER)))
def test_a_docstring(study, host, name):
    run(name, **{"workspace": study} | prepare(name, study, host))


def test_the_docstrings_of_a_review(workspace, own_server):
    curate.add(workspace, subject_folders(Path("photos"), range(1, 13), [1]))
    run("push", workspace=workspace)
    run("review_status", workspace=workspace)
    (batch,) = curate.push(workspace, "male")
    Annotator(own_server, "hasty@example.org").answer(workspace, batch, lambda source: "no")
    run("pull", workspace=workspace)
    run("exclude", workspace=workspace)


@pytest.mark.parametrize("page", PAGES)
def test_a_page_of_the_manual(study, page, capsys):
    names = arrays() | {"curate": curate, "workspace": study}
    for block in PAGES[page]:
        exec(block, names)
    if page == "python.md":
        assert "balanced_accuracy" in capsys.readouterr().out
        assert names["found"].candidates[0].subject == "s34"
        assert names["auc"] > 0.8
        assert names["model"].predict(names["new_features"]).all()


def test_every_public_function_gives_its_parameters_and_an_example():
    names = set(curate.__all__) - {"CurateError"}
    assert [name for name in names if "Parameters" not in getattr(curate, name).__doc__] == []
    assert names - EXAMPLES.keys() == {"demo"}
