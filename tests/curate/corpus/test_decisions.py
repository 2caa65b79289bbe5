import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageFilter

import curate
from curate.corpus.decisions import _settle
from tests.support.database import dump, relabel
from tests.support.faces import encoded, face, jpeg, save

NAMES = ("a.jpg", "a-copy.jpg", "b.jpg", "c.jpg", "blurred.jpg", "faceless.jpg")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("decisions")
    blurred, faceless = face(4).filter(ImageFilter.GaussianBlur(4)), Image.new("RGB", (99, 99))
    pictures = jpeg(1), encoded(face(1), quality=30), jpeg(2), jpeg(3), blurred, faceless
    for name, picture in zip(NAMES, pictures, strict=True):
        save(folder / "p" / name, picture)
    workspace = curate.Workspace(folder / "workspace")
    curate.add(workspace, folder / "p", attribute="thin_eyebrows")
    workspace.close()
    return folder


@pytest.fixture
def photos(built, workspace):
    shutil.copytree(built / "workspace", workspace.root)
    return built / "p"


def outcome(workspace):
    return {
        Path(r.source).name: (r.reason or r.status).partition(":")[0]
        for r in curate.list_records(workspace)
    }


START = dict(zip(NAMES, ("kept", "duplicate", "kept", "kept", "blurred", "no face"), strict=True))


def test_keep_overrules_a_limit_parts_a_copy_and_outlives_new_settings(
    workspace, photos, cli, configure
):
    assert outcome(workspace) == START
    cli("keep", photos / "blurred.jpg", photos / "a-copy.jpg")
    assert outcome(workspace) == START | {"blurred.jpg": "kept", "a-copy.jpg": "kept"}
    assert "no face" in cli.error("keep", photos / "faceless.jpg")
    configure("[quality]\nmin_eye_distance = 500")
    cli("filter")
    cli("add", photos)
    kept = [Path(record["source"]).name for record in cli.json("list", "--status", "kept")]
    assert kept == ["a-copy.jpg", "blurred.jpg"]


@pytest.mark.parametrize(
    "setting",
    [
        "[quality]\nmin_eye_distance = 500",
        "[duplicates]\nmin_similarity = 1",
        'disabled_attributes = ["thick_eyebrows"]',
    ],
)
def test_filter_leaves_the_labels_that_making_them_all_again_would(
    workspace, photos, configure, setting
):
    before = curate.list_records(workspace)
    configure(setting)
    curate.redecide(workspace)
    filtered = dump(workspace)
    relabel(workspace)
    assert dump(workspace) == filtered
    assert curate.list_records(workspace) != before


def test_a_filter_that_was_cut_short_is_undone_with_its_setting(
    workspace, photos, configure, monkeypatch
):
    def settle_and_stop(*arguments, **options):
        _settle(*arguments, **options)
        raise KeyboardInterrupt

    before = curate.list_records(workspace)
    configure('disabled_attributes = ["thick_eyebrows"]')
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr("curate.corpus.decisions._settle", settle_and_stop)
        curate.redecide(workspace)
    configure("")
    curate.redecide(workspace)
    assert curate.list_records(workspace) == before


def test_exclude_takes_copies_along_even_later_ones_and_keep_brings_it_back(workspace, photos, cli):
    cli("exclude", photos / "a-copy.jpg")
    cli("add", photos, save(Path("later.png"), encoded(face(1), "PNG")))
    aside = dict.fromkeys(("a.jpg", "a-copy.jpg", "later.png"), "excluded")
    assert outcome(workspace) == START | aside
    assert len(cli.json("list", "--status", "rejected", "--reason", "excluded")) == 3
    cli("keep", photos / "a.jpg")
    assert outcome(workspace) == START | {"later.png": "duplicate"}


def test_remove_takes_sources_out_and_they_can_be_added_again(workspace, photos, cli):
    assert "--yes" in cli.error("remove", photos / "a.jpg")
    cli("remove", photos / "a.jpg", photos / "b.jpg", "--yes")
    assert outcome(workspace) == {k: v for k, v in START.items() if k not in ("a.jpg", "b.jpg")} | {
        "a-copy.jpg": "kept"
    }
    cli("add", photos)
    assert outcome(workspace) == START
    assert cli.json("list", "--source", "b.jpg")[0]["labels"]["thin_eyebrows"] is None


def test_forget_reaches_what_remove_took_out(workspace, photos):
    curate.remove(workspace, photos / "b.jpg")
    curate.forget(workspace, photos / "b.jpg")
    curate.undo(workspace)
    assert "b.jpg" not in outcome(workspace)
    assert b"b.jpg" not in workspace.database.read_bytes()


def test_labels_by_folder_and_by_table_are_one_step_each(workspace, photos, cli):
    assert len(cli.json("label", photos, "old", "yes")["skipped"]) == 2
    (b,) = cli.json("list", "--source", "b.jpg")
    rows = f"file,thick eyebrows,old\na-copy.jpg,yes,\n{b['id']},,no\nz.jpg,yes,"
    result = cli.json("label", "--table", save(Path("fix.csv"), rows.encode()))
    assert (result["summary"], len(result["problems"])) == ("2 labels on 2 faces, from a table", 1)

    def listed(*options):
        return [Path(r["source"]).name for r in cli.json("list", "--status", "kept", *options)]

    assert listed("--attribute", "thick_eyebrows=yes", "--origin", "correction") == ["a.jpg"]
    assert listed("--attribute", "thin_eyebrows", "--value", "yes") == ["b.jpg", "c.jpg"]
    assert listed("--attribute", "old", "--value", "no") == ["b.jpg"]
    assert "not old" in cli("list", "--source", "b.jpg").stdout
    cli("undo", result["step"] - 1)
    assert listed("--attribute", "old", "--value", "unknown") == ["a.jpg", "c.jpg"]
    assert [step["undone"] for step in cli.json("history")] == [False, True, False]
    assert "already" in cli.error("undo", result["step"] - 1)


def test_a_later_correction_takes_back_one_that_it_excludes(workspace, photos):
    for name in "thin_eyebrows", "thick_eyebrows":
        curate.label(workspace, photos / "b.jpg", name, True)
    (record,) = curate.list_records(workspace, source="b.jpg")
    assert (record.labels["thick_eyebrows"], record.labels["thin_eyebrows"]) == (True, False)


def test_one_unknown_target_changes_nothing(workspace, photos, cli):
    assert "nothing was changed" in cli.error("exclude", photos / "b.jpg", "nowhere.jpg")
    assert (outcome(workspace), len(curate.history(workspace))) == (START, 1)


decisions = st.tuples(
    st.sampled_from(["keep", "exclude", "remove", "label", "claim"]),
    st.lists(st.sampled_from(NAMES), min_size=1, max_size=3),
    st.sampled_from(["thick_eyebrows", "thin_eyebrows", "old"]),
    st.booleans(),
)


@settings(max_examples=40)
@given(st.lists(decisions, max_size=7), st.randoms(use_true_random=False))
def test_undoing_any_decisions_in_any_order_gives_the_corpus_back(
    built, tmp_path_factory, chosen, random
):
    root = shutil.copytree(built / "workspace", tmp_path_factory.mktemp("undo") / "workspace")
    workspace, steps = curate.Workspace(root), []
    before = curate.list_records(workspace), curate.status(workspace)
    for kind, names, attribute, value in chosen:
        present = outcome(workspace)
        paths = [built / "p" / name for name in names if name in present]
        try:
            if kind == "label":
                done = curate.label(workspace, paths, attribute, value)
            elif kind == "claim":
                done = curate.add(workspace, paths, attribute=f"{attribute}={value}")
            else:
                done = getattr(curate, kind.replace("exclude", "exclude_faces"))(workspace, paths)
            steps.append(done.step)
        except curate.CurateError:
            pass  # Such as a label for a rejected face. It must have changed nothing.
    random.shuffle(steps)
    for step in filter(None, steps):
        curate.undo(workspace, step)
    assert (curate.list_records(workspace), curate.status(workspace)) == before
    workspace.close()
