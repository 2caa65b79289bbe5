import shlex
import subprocess
import sys

import pytest

import curate
from curate.corpus.readiness import verdict
from tests.support.database import sql
from tests.support.faces import jpeg, subject_folders
from tests.support.open_images import Photo, offer_open_images
from tests.support.providers import offer


def readiness(workspace, name):
    return curate.status(workspace).readiness[name]


def test_every_suggested_crawl_would_label_its_attribute(workspace):
    found = curate.status(workspace).readiness
    assert len(found) == 15
    for name, own in found.items():
        program, command, query = shlex.split(own.next)
        assert (own.stage, program, command) == ("needs labels", "curate", "crawl")
        assert curate.plan_crawl(workspace, query)
        assert workspace.catalogue.claims_of(query)[name]


def test_queries_of_the_users_own_are_quoted_or_passed_over(workspace, configure):
    configure("""
        [attributes.pierced]
        definition = "A ring in the brow."
        queries = ['adult "brow ring" $HOME']
        [attributes.child_like]
        definition = "Round eyes."
    """)
    assert readiness(workspace, "pierced").next == """curate crawl 'adult "brow ring" $HOME'"""
    assert readiness(workspace, "child_like").next == "curate add FOLDER --attribute child_like"


def test_an_attribute_goes_from_no_labels_to_a_model(workspace, tmp_path):
    bare, spectacled = (1, 3, 5, 8, 9, 10, 11, 12), (2, 6, 14, 27, 28, 31, 34, 37)
    curate.add(workspace, [subject_folders(tmp_path / "yes", spectacled, (1, 4, 6))])
    assert readiness(workspace, "eyeglasses").next == "curate review push eyeglasses"

    def label_the_rest(answer):
        for face in curate.rank(workspace, "eyeglasses"):
            curate.label(workspace, face.id, "eyeglasses", answer)

    label_the_rest(True)
    lacking = readiness(workspace, "eyeglasses")
    assert (lacking.stage, lacking.needs_yes, lacking.needs_no) == ("needs labels", 0, 10)
    assert workspace.catalogue.claims_of(shlex.split(lacking.next)[2]) == {"eyeglasses": False}

    curate.add(workspace, [subject_folders(tmp_path / "no", bare, (1, 4, 6))])
    label_the_rest(False)
    sql(workspace, "UPDATE images SET split = 'test'")
    assert readiness(workspace, "eyeglasses").needs_yes == 10
    sql(workspace, "UPDATE images SET split = 'train'")
    ready = readiness(workspace, "eyeglasses")
    assert (ready.stage, ready.next) == ("can be trained", "curate train-attributes")

    curate.train_attributes(workspace)
    untested = readiness(workspace, "eyeglasses")
    assert (untested.stage, untested.balanced_accuracy) == ("untested", None)
    assert untested.next == "curate crawl faces --provider openimages --limit 1000"


def test_status_follows_a_crawl_that_labelled_nothing_and_its_next_crawl_adds_faces(
    workspace, host, cli
):
    offer(host, [])
    offer_open_images(host, [Photo(jpeg(subject)) for subject in range(1, 13)])
    cli("crawl", "thick eyebrows", "--limit", 4, "--screen", 1)
    assert curate.status(workspace).next == "curate review push thick_eyebrows"
    assert "review push thick_eyebrows" in cli.error("train-attributes")

    for record in curate.list_records(workspace, "kept"):
        curate.label(workspace, record.id, "thick_eyebrows", False)
    command = curate.status(workspace).next
    assert command == 'curate crawl "thick eyebrows" --limit 404'
    assert cli.json(*shlex.split(command)[1:])["kept"] > 4


def test_a_model_is_usable_only_if_its_test_says_so(trained, cli):
    good, poor = readiness(trained, "eyeglasses"), readiness(trained, "white")
    assert (good.stage, good.next) == ("usable", None)
    assert good.balanced_accuracy > 0.7
    assert poor.stage == "weak"
    lines = {line.split()[0]: line for line in cli("status").stdout.splitlines() if line}
    assert f"usable, {good.balanced_accuracy:.1%}" in lines["eyeglasses"]
    assert lines["old"].split()[5:] == [
        "needs",
        "10",
        "yes,",
        "10",
        "no",
        "curate",
        "review",
        "push",
        "old",
    ]


@pytest.mark.usefixtures("trained")
def test_status_imports_no_numerical_library():
    script = (
        "import sys; from curate.cli import app; app(['status'], standalone_mode=False);"
        "print(sorted({'numpy', 'scipy', 'cv2', 'sklearn'} & set(sys.modules)))"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert b"eyeglasses" in output
    assert output.splitlines()[-1] == b"[]"


@pytest.mark.parametrize(
    ("value", "low", "yeses", "precision", "stage", "needs_tests"),
    [
        (0.97, 0.8, 20, (0.9, 0.97), "usable", 0),
        (0.85, 0.65, 6, (0.32, 0.6), "untested", 80),
        (0.85, 0.75, 30, (0.32, 0.39), "weak", 0),
        (0.85, 0.75, 30, (0.25, 0.45), "weak", 360),
        (0.75, 0.45, 12, (0.5, 0.7), "weak", 360),
        (0.6, 0.5, 30, (0.5, 0.7), "weak", 0),
    ],
)
def test_the_verdict_says_how_many_test_answers_would_settle_it(
    value, low, yeses, precision, stage, needs_tests
):
    counts = {"positives": yeses, "negatives": 120 - yeses}
    rates = {"balanced_accuracy": value, "interval": (low, 1), "precision": precision[0]}
    judged = verdict(rates | counts | {"precision_interval": (0, precision[1])}, 300, None)
    assert (judged.stage, judged.needs_tests) == (stage, pytest.approx(needs_tests, abs=1))


def test_answers_have_stopped_helping_only_after_some_and_at_the_latest_after_plenty():
    cases = (100, 0.001), (300, 0.004), (300, None), (300, 0.001), (2000, None)
    assert [verdict(None, *case).levelled for case in cases] == [False] * 3 + [True] * 2


def test_the_next_step_is_a_test_of_the_model_before_it_is_a_matcher(trained, cli):
    for record in curate.list_records(trained, "kept")[::2]:
        curate.label(trained, record.id, "narrow_eyes", record.labels["eyeglasses"])
    assert "that curate drew" in cli("train-attributes").stdout
    assert curate.status(trained).next == "curate browse --teach narrow_eyes"
    assert "untested, needs about 60 test answers" in cli("status").stdout
    assert "that curate drew" in curate.report(trained).read_text()
