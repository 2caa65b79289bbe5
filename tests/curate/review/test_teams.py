"""Sharing the work out: overlap, disputes, agreement, lists of faces, and pulling first."""

from pathlib import Path

import pytest

import curate
from curate.review.face_list import read_faces
from curate.workflows.push import Batch
from labelstudio.client import Connection
from tests.support.annotators import grid, labels, one_face, shown_in, uploads_of
from tests.support.database import sql


@pytest.fixture
def team_of(monkeypatch):
    """Hide the accounts that other tests have made on the shared server."""
    everyone = Connection.people

    def limit(*people):
        def some(connection):
            emails = {connection.account, *(person.email for person in people)}
            return {user: email for user, email in everyone(connection).items() if email in emails}

        monkeypatch.setattr(Connection, "people", some)

    return limit


def progress(corpus):
    return curate.review_status(corpus).attributes["old"]


def disagree(corpus, first, second):
    """Two people answer four faces, and differ on two."""
    (batch,) = curate.push(corpus, "old", limit=4, overlap=1)
    (task,) = first.tasks(batch)
    annotation = first.submit(task, grid({0: "yes", 1: "yes", 2: "yes"}))
    second.submit(task, grid({0: "yes"}))
    return annotation, list(shown_in(corpus, task).values())


def test_five_attributes_are_asked_of_the_same_faces_on_two_forms(
    corpus, annotator, label_studio, cli
):
    names = ["male", "arched_eyebrows", "narrow_eyes", "bags_under_eyes", "eyeglasses"]
    sent = cli.json("review", "push", *reversed(names), "--limit", 12)
    screens = [(batch["attribute"], batch["faces"], batch["tasks"]) for batch in sent]
    assert screens == list(zip(names, [12] * 5, [2, 2, 2, 1, 1], strict=True))
    for batch in Batch(**sent[0]), Batch(**sent[3]):
        assert len(uploads_of(label_studio, batch)) == 2 * 12
        for task in annotator.tasks(batch):
            annotator.submit(
                task, grid({p: "yes" for p in shown_in(corpus, task) if p // 1000 == 1})
            )
    assert curate.pull(corpus).changed == 60
    answers = [{s: v for s, v in labels(corpus, name).items() if v is not None} for name in names]
    assert answers == [dict.fromkeys(answers[0], yes) for yes in (False, True, False, False, True)]


def test_a_later_push_keeps_the_overlap_and_a_second_answer_is_waited_for(
    corpus, annotator, colleague, cli
):
    (batch,) = curate.push(corpus, "old", limit=5, form="face")
    curate.push(corpus, "old", limit=2, form="face", overlap=0)
    assert [task["overlap"] for task in annotator.tasks(batch)] == [1, 1, 2, 1, 1, 1, 1]
    annotator.answer(corpus, batch, lambda source: "yes")
    curate.pull(corpus)
    assert (progress(corpus).waiting, progress(corpus).second_answers) == (1, 1)
    assert "a second annotator still has to answer 1 face" in cli("review", "status").stdout
    assert annotator.next_task(batch) is None
    colleague.submit(colleague.next_task(batch), one_face("yes"))
    assert colleague.next_task(batch) is None
    curate.pull(corpus)
    assert (progress(corpus).waiting, progress(corpus).overlap) == (0, 1)


def test_a_dispute_goes_to_someone_new_and_then_to_the_researcher(
    corpus, annotator, colleague, newcomer, team_of, cli
):
    _, faces = disagree(corpus, annotator, colleague)
    team_of(annotator, colleague)
    said = cli("review", "push", "--disputes")
    assert "Nothing to send" in said.stdout
    assert "old: no annotator is left to ask about 2 disputes" in said.stderr

    team_of(annotator, colleague, newcomer)
    (batch,) = curate.push(corpus, disputes=True)
    assert (batch.faces, batch.second_opinion, progress(corpus).to_settle) == (2, True, 0)
    assert (annotator.next_task(batch), colleague.next_task(batch)) == (None, None)
    for _ in range(2):
        task = newcomer.next_task(batch)
        answer = "no" if shown_in(corpus, task)[0] == faces[1] else "unsure"
        newcomer.submit(task, one_face(answer))
    pushed = curate.push(corpus, "old", disputes=True)
    assert (pushed, pushed.to_settle, curate.pull(corpus).skipped) == ([], {"old": 1}, 0)
    assert labels(corpus)[faces[1]] is False
    assert [r.source for r in curate.list_records(corpus) if r.disputed] == [faces[2]]
    assert "no annotator is left to ask about 1 dispute" in cli("review", "status").stdout
    curate.label(corpus, faces[2], "old", True)
    assert progress(corpus).to_settle == 0


def test_a_dispute_is_not_closed_by_its_own_parties_or_lost_to_a_skip(
    corpus, annotator, colleague, newcomer, team_of
):
    disagree(corpus, annotator, colleague)
    team_of(annotator, colleague, newcomer)
    insisted, skipped = annotator.tasks(curate.push(corpus, disputes=True)[0])
    annotator.submit(insisted, one_face("yes"))
    newcomer.submit(skipped, [], was_cancelled=True)
    pushed = curate.push(corpus, disputes=True)
    assert pushed.to_settle == {"old": 1}
    assert shown_in(corpus, newcomer.next_task(pushed[0])) == shown_in(corpus, insisted)


def test_agreement_counts_only_independent_first_answers(corpus, annotator, colleague, newcomer):
    annotation, _ = disagree(corpus, annotator, colleague)
    (batch,) = curate.push(corpus, disputes=True)
    # Of 8 answers 4 are yes, and 2 of 4 pairs differ.
    assert progress(corpus).alpha == pytest.approx(1 - (2 / 4) / (2 * 4 * 4 / (8 * 7)))
    before = progress(corpus).alpha
    newcomer.answer(corpus, batch, lambda source: "no")
    annotator.edit(annotation, grid({0: "yes", 1: "yes"}))
    newcomer.edit(annotation, grid({0: "yes", 1: "yes", 3: "yes"}))
    assert curate.pull(corpus).changed == 4
    assert (progress(corpus).alpha, progress(corpus).overlap) == (before, 4)
    people = curate.review_status(corpus).annotators
    assert [people[p.email].agreement for p in (annotator, colleague, newcomer)] == [0.5, 0.5, None]


def test_a_list_sends_its_faces_and_says_which_it_left_out(corpus, annotator, colleague, cli):
    answered, doubted, out, excluded, *new = list(labels(corpus))[:6]
    (batch,) = curate.push(corpus, "old", faces=[answered, doubted])
    annotator.answer(corpus, batch, lambda source: "no")
    curate.push(corpus, "old", faces=out)
    curate.exclude_faces(corpus, excluded)
    sql(
        corpus,
        "INSERT INTO predictions (image_id, attribute, held_out, value, score, suspect) "
        "SELECT image_id, 'old', 0, 0, 3, 1 FROM sources WHERE source = ?",
        (doubted,),
    )
    Path("faces.txt").write_text("\n".join([answered, doubted, out, excluded, *new]))
    said = cli("review", "push", "old", "--faces", "faces.txt")
    assert "1 not kept, 1 answered already, 1 out for review" in said.stderr
    assert "1 face on 1 screen, for a second opinion" in said.stdout
    assert sorted(shown_in(corpus, annotator.tasks(batch)[-1]).values()) == sorted(new)


@pytest.mark.parametrize(
    "text",
    [
        "{a.id}\r\n\r\n# and by file\r\n{b.source}\r\n{a.source}\r\n",
        "\ufeffSource;Score\n{a.source};0,5\n;\n{b.source};1,5\n",
        "Faces to check\n\nID,Note\n{a.id},x\n{b.id},y\n",
        "file\ns01/1.jpg\ns02/1.jpg\n",
        '[{{"id": "{a.id}"}}, {{"id": "{b.id}"}}]',
        '{{"counts": {{"old": 2}}, "suspects": [{{"id": "{a.id}"}}, {{"id": "{b.id}"}}]}}',
    ],
)
def test_a_list_is_read_however_it_was_saved(thirty_faces, text):
    a, b, *_ = sorted(curate.list_records(thirty_faces, "kept"), key=lambda record: record.source)
    Path("faces.csv").write_bytes(text.format(a=a, b=b).encode())
    listed = read_faces(thirty_faces, "faces.csv")
    assert listed == read_faces(thirty_faces, [a.id, b.id])
    assert len(listed.faces) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [("s01/1.jpg\nnone.jpg", "line 2: 'none.jpg' matches no"), ("\n", "names no face")],
)
def test_a_list_that_cannot_be_followed_is_refused(thirty_faces, text, message):
    Path("faces.txt").write_text(text)
    with pytest.raises(curate.CurateError, match=message):
        read_faces(thirty_faces, "faces.txt")


def test_training_pulls_first(corpus, annotator, use_foreign_server, cli, monkeypatch):
    use_foreign_server()
    (batch,) = curate.push(corpus, "old")
    annotator.answer(corpus, batch, lambda source: "yes" if int(source[-7]) % 2 else "no")
    assert "old" in curate.train_attributes(corpus).attributes
    assert curate.pull(corpus).changed == 0
    monkeypatch.delenv("LABEL_STUDIO_URL")
    assert "was out of reach" in cli("train-attributes").stdout
