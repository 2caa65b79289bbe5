"""An annotator's "remove", and what else takes a face off the server."""

from pathlib import Path

import pytest

import curate
from curate.corpus.splits import place_faces
from tests.support.annotators import grid, labels, name_of, one_face, shown_in, uploads_of
from tests.support.database import sql
from tests.support.faces import encoded, face, save


class Marked:
    """A grid of five on which face 1 was marked, after a colleague had answered no for it."""

    def __init__(self, corpus, annotator, colleague):
        (self.batch,) = curate.push(corpus, "old", limit=5)
        (self.task,) = annotator.tasks(self.batch)
        self.source = shown_in(corpus, self.task)[1]
        self.name = name_of(corpus, self.source)
        colleague.submit(self.task, grid({}))
        self.annotation = annotator.submit(self.task, grid({1: "remove"}))


@pytest.fixture
def marked(corpus, annotator, colleague):
    return Marked(corpus, annotator, colleague)


def test_a_marked_face_is_out_of_all_use_at_once(
    corpus, annotator, colleague, label_studio, cli, tmp_path
):
    (other,) = curate.push(corpus, "eyeglasses")
    marked = Marked(corpus, annotator, colleague)
    curate.report(corpus)
    (record,) = (r.id for r in curate.list_records(corpus) if r.source == marked.source)
    assert record[:8] in corpus.report_file.read_text()
    assert curate.pull(corpus).removed == 1

    assert marked.source not in labels(corpus)
    assert len(place_faces(corpus)) == 29
    for batch in marked.batch, other, *curate.push(corpus, "male"):
        assert marked.name not in str([annotator.tasks(batch), uploads_of(label_studio, batch)])
    assert curate.review_status(corpus).attributes["eyeglasses"].waiting == 29
    assert record[:8] not in corpus.report_file.read_text()
    assert curate.export(corpus, tmp_path / "out").faces == 29
    for command in ("review", "pull"), ("status",), ("review", "status"):
        assert f"{marked.source}  by {annotator.email}" in cli(*command).stdout
    assert curate.pull(corpus).removed == 0


def test_a_face_that_is_no_longer_shown_never_becomes_a_no(corpus, marked, annotator, colleague):
    (other,) = curate.push(corpus, "eyeglasses")
    curate.pull(corpus)
    curate.restore_marked(corpus)
    colleague.answer(corpus, other, lambda source: "no")
    curate.pull(corpus)
    glasses = labels(corpus, "eyeglasses")
    assert (glasses.pop(marked.source), set(glasses.values())) == (None, {False})
    (again,) = curate.push(corpus, "eyeglasses")
    newest = max(annotator.tasks(again), key=lambda task: task["id"])
    assert shown_in(corpus, newest) == {0: marked.source}
    assert annotator.http.get(newest["data"]["face_1"]).is_success


def test_restoring_brings_back_the_answers_and_outlasts_a_pull(corpus, marked, annotator, cli):
    curate.pull(corpus)
    assert "restored 1 face" in cli("review", "restore").stdout
    data = str(annotator.tasks(marked.batch)[0]["data"])
    assert ("remove-1" in data, "needs no answer" in data) == (False, True)
    annotator.edit(marked.annotation, grid({0: "yes", 1: "remove"}))
    assert curate.pull(corpus).removals == []
    assert labels(corpus)[marked.source] is False
    curate.undo(corpus)
    assert marked.source not in labels(corpus)


def test_only_the_annotator_who_made_a_mark_takes_it_back(corpus, marked, annotator, colleague):
    curate.pull(corpus)
    (task,) = annotator.tasks(marked.batch)
    assert [t["value"] for t in task["data"]["tiles"] if t["value"].endswith("-1")] == ["remove-1"]
    annotator.edit(marked.annotation, grid({}))
    assert curate.pull(corpus).removals == []
    assert sql(corpus, "SELECT annotator FROM answers WHERE position = 1") == [(colleague.email,)]
    assert marked.source in labels(corpus)
    assert "remove-1" not in str(annotator.tasks(marked.batch)[0]["data"])

    annotator.edit(marked.annotation, grid({1: "remove"}))
    colleague.edit(marked.annotation, grid({}))
    assert [removal.marked_by for removal in curate.pull(corpus).removals] == [[annotator.email]]


def test_a_marked_single_face_goes_to_no_second_annotator(corpus, annotator, colleague):
    (batch,) = curate.push(corpus, "old", limit=1, form="face", overlap=1)
    (task,) = annotator.tasks(batch)
    source = shown_in(corpus, task)[0]
    annotation = annotator.submit(task, one_face("remove"))
    curate.pull(corpus)
    assert ".jpg" not in annotator.tasks(batch)[0]["data"]["image"]
    assert colleague.next_task(batch) is None
    annotator.edit(annotation, one_face("yes"))
    pulled = curate.pull(corpus)
    assert (pulled.removals, pulled.answers, source in labels(corpus)) == ([], 0, True)


def test_erasing_takes_only_what_is_marked(corpus, marked, annotator, cli):
    curate.pull(corpus)
    assert "None of those" in cli.error("review", "erase", "--yes", next(iter(labels(corpus))))
    assert "--yes" in cli.error("review", "erase")
    assert cli.json("review", "erase", "--yes")["sources"] == [marked.source]
    assert "remove-1" not in str(annotator.tasks(marked.batch)[0]["data"])
    pulled = curate.pull(corpus)
    assert (pulled.changed, pulled.removals, len(curate.list_records(corpus))) == (0, [], 29)
    assert sql(corpus, "SELECT * FROM edits WHERE position = 1") == []


def test_a_marked_file_that_is_saved_again_can_still_be_restored(
    workspace, own_server, annotator, tmp_path
):
    photo = save(tmp_path / "a.jpg", face(1))
    curate.add(workspace, [photo])
    annotator.answer(workspace, curate.push(workspace, "old")[0], lambda source: "remove")
    curate.pull(workspace)
    curate.add(workspace, [save(photo, encoded(face(1), quality=80))])
    assert [removal.source for removal in curate.status(workspace).removals] == [str(photo)]
    curate.restore_marked(workspace, [photo])
    assert list(labels(workspace)) == [str(photo)]


def declare_minor(corpus, source, table):
    table.write_text(f"file,age\n{source},15\n")
    return curate.add(corpus, [Path(source)], labels=[table])


def test_a_face_declared_a_minor_later_leaves_the_server(corpus, annotator, label_studio, tmp_path):
    batches = curate.push(corpus, "old", limit=2)
    source = shown_in(corpus, annotator.tasks(batches[0])[0])[0]
    batches += curate.push(corpus, "male", faces=source, form="face")
    name = name_of(corpus, source)
    assert [sum(name in f for f in uploads_of(label_studio, batch)) for batch in batches] == [2, 1]
    assert declare_minor(corpus, source, tmp_path / "ages.csv").left_behind == []
    for batch in batches:
        assert name not in str([annotator.tasks(batch), uploads_of(label_studio, batch)])


def test_a_screen_that_could_not_be_reached_is_cleared_by_the_next_pull(
    corpus, annotator, use_foreign_server, monkeypatch, tmp_path
):
    use_foreign_server()
    (batch,) = curate.push(corpus, "old", limit=2)
    source = shown_in(corpus, annotator.tasks(batch)[0])[0]
    with monkeypatch.context() as offline:
        offline.delenv("LABEL_STUDIO_URL")
        assert "face 1 of" in declare_minor(corpus, source, tmp_path / "ages.csv").left_behind[0]
    assert curate.pull(corpus).left_behind == []
    assert list(shown_in(corpus, annotator.tasks(batch)[0])) == [1]


@pytest.mark.parametrize("foreign", [False, True])
def test_a_remove_counts_although_the_screen_was_skipped(
    corpus, annotator, use_foreign_server, foreign
):
    if foreign:
        use_foreign_server()
    (task,) = annotator.tasks(curate.push(corpus, "old", limit=4)[0])
    source = shown_in(corpus, task)[1]
    annotator.submit(task, grid({0: "yes", 1: "remove"}), was_cancelled=True)
    assert curate.pull(corpus).answers == 0
    annotator.submit(task, grid({}))
    assert [removal.source for removal in curate.pull(corpus).removals] == [source]
    curate.restore_marked(corpus)
    assert curate.pull(corpus).removals == []


@pytest.mark.parametrize("foreign", [False, True])
def test_a_remove_that_came_with_a_skip_can_be_unticked(
    corpus, annotator, colleague, use_foreign_server, foreign
):
    if foreign:
        use_foreign_server()
    (task,) = annotator.tasks(curate.push(corpus, "old", limit=4)[0])
    skip = annotator.submit(task, grid({1: "remove"}), was_cancelled=True)
    curate.pull(corpus)
    annotator.call("POST", f"/api/annotations/{skip['id']}/convert-to-draft")
    colleague.submit(task, grid({}))
    assert len(curate.pull(corpus).removals) == 1
    annotator.submit(task, grid({}))
    assert curate.pull(corpus).removals == []


def test_export_leaves_out_a_face_whose_mark_was_not_yet_pulled(corpus, marked):
    assert curate.export(corpus, "out").faces == 29
    assert marked.source not in labels(corpus)


def test_export_says_so_if_it_could_not_ask_for_marks(corpus, use_foreign_server, monkeypatch):
    use_foreign_server()
    curate.push(corpus, "old", limit=4)
    monkeypatch.delenv("LABEL_STUDIO_URL")
    assert len(curate.export(corpus, "out").unreached) == 1


def test_a_push_heeds_a_mark_not_yet_pulled_and_keeping_a_folder_does_not_lift_it(corpus, marked):
    assert [batch.faces for batch in curate.push(corpus, "male")] == [29]
    assert list(curate.keep(corpus, Path(marked.source).parents[1]).skipped) == [marked.source]
    assert "overruling" in curate.keep(corpus, marked.source).summary
    assert marked.source in labels(corpus)


def test_training_heeds_a_mark_and_the_run_before_it_goes_nowhere(
    trained, own_server, annotator, tmp_path
):
    (batch,) = curate.push(trained, "old", limit=12)
    (task,) = annotator.tasks(batch)
    annotator.submit(task, grid(dict.fromkeys(range(6), "remove")))
    kept = curate.status(trained).kept
    curate.train_attributes(trained)
    assert curate.status(trained).kept == kept - 6
    assert [run.stale for run in curate.list_models(trained)] == [True, False]
    with pytest.raises(curate.CurateError, match="marked for removal"):
        curate.export_model(trained, tmp_path / "model.npz", 1)
    curate.restore_marked(trained)
    assert curate.export_model(trained, tmp_path / "model.npz", 1).run == 1


def test_an_excluded_face_leaves_the_screen_and_can_be_sent_again(corpus, annotator):
    (batch,) = curate.push(corpus, "old", limit=30)
    source = shown_in(corpus, annotator.tasks(batch)[0])[1]
    name = name_of(corpus, source)
    curate.exclude_faces(corpus, source)
    curate.pull(corpus)
    assert name not in str(annotator.tasks(batch))
    curate.undo(corpus)
    assert [again.faces for again in curate.push(corpus, "old")] == [1]
