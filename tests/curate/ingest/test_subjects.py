"""Ages and labels that a table gives for a subject, and not for a photo."""

from pathlib import Path

import openpyxl
import pytest

import curate
from tests.support.faces import jpeg, save

PHOTOS = "file,subject\np/s1/a.jpg,s1\np/s2/b.jpg,s2"
DATED = "file,subject,session_date\np/s1/a.jpg,s1,2005-01-01\np/s2/b.jpg,s2,2005-01-01"
AGES = "Participant ID,Age\nS01,12\ns2,25"
BIRTHS = "subject,dob\ns1,1995-01-01\ns2,1980-01-01"


@pytest.fixture(autouse=True)
def photos(isolated):
    save(Path("p/s1/a.jpg"), jpeg(1))
    save(Path("p/s2/b.jpg"), jpeg(2))


def files(*texts):
    return [save(Path(f"t{n}.csv"), text.encode()) for n, text in enumerate(texts)]


def workbook(*texts):
    book = openpyxl.Workbook()
    for number, text in enumerate(texts):
        sheet = book.create_sheet(f"no {number}")
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save("t.xlsx")
    return ["t.xlsx"]


def outcome(workspace):
    """For each photo, why it is out or what it is labelled as."""
    return [
        r.reason.partition(":")[0] if r.reason else {k for k, yes in r.labels.items() if yes}
        for r in sorted(curate.list_records(workspace), key=lambda r: r.source)
    ]


@pytest.mark.parametrize("form", [files, workbook])
@pytest.mark.parametrize(
    "texts",
    [
        (AGES, PHOTOS),
        (DATED, BIRTHS),
        (PHOTOS, BIRTHS, "subject,date\ns1,2005\ns2,2005"),
        ("subject,age,file\ns1,15,\ns1,,p/s1/a.jpg\ns2,25,\ns2,,p/s2/b.jpg",),
    ],
)
def test_a_subjects_age_holds_for_their_photos(workspace, form, texts):
    assert curate.add(workspace, "p", labels=form(*texts)).problems == ()
    assert outcome(workspace) == ["minor", {"young"}]
    assert len(workspace.stored_originals()) == 1


def test_it_reaches_earlier_and_later_photos_and_can_be_put_right(workspace):
    curate.add(workspace, "p", by_folder="subject")
    curate.add(workspace, labels=files(AGES))
    save(Path("p/s1/c.jpg"), jpeg(1, 4))
    curate.add(workspace, "p", by_folder="subject")
    assert outcome(workspace) == ["minor", "minor", {"young"}]
    added = curate.add(workspace, labels=files("subject,age,sex\ns1,62,f\ns2,35,m"))
    assert outcome(workspace) == [{"old", "female"}, {"old", "female"}, {"male"}]
    assert len(added.readmitted) == 2


def test_a_photos_own_age_outranks_its_subjects(workspace):
    own = "file,subject,age\np/s1/a.jpg,s1,12\np/s2/b.jpg,s2,25"
    curate.add(workspace, "p", labels=files(own, "subject,age\ns1,30\ns2,60"))
    assert outcome(workspace) == ["minor", {"young"}]


def test_a_subjects_row_says_nothing_of_glasses_in_a_photo(workspace):
    added = curate.add(workspace, "p", labels=files(PHOTOS, "subject,age,glasses\ns1,40,1"))
    assert outcome(workspace) == [set(), set()]
    assert "glasses is left out" in added.problems[0].message


def test_a_child_with_no_subject_takes_no_stranger_along(workspace):
    table = "file,subject,age\np/s1/a.jpg,NA,12\np/s2/b.jpg,NA,\n,NA,9"
    curate.add(workspace, "p", labels=files(table))
    assert outcome(workspace) == ["minor", set()]


def test_a_sheet_that_is_not_read_is_named(workspace):
    tables = workbook(PHOTOS, "variable,meaning\nage,In years\nsubject,A code", "mean age\n34")
    problems = curate.add(workspace, "p", labels=tables).problems
    assert [(p.table[-6:], p.message) for p in problems] == [
        (f"'no {number}'", "the sheet is not read") for number in (1, 2)
    ]


@pytest.mark.parametrize(
    ("form", "texts", "cause"),
    [
        (files, (PHOTOS, "subject,age"), "No row of"),
        (files, (AGES,), "no photo has one"),
        (files, (PHOTOS, "subject,picture,age\ns1,a.jpg,12"), "column named file"),
        (workbook, (PHOTOS, "subject,age\n1,12"), "spelt like 's1'"),
        (workbook, (PHOTOS, "code,age\ns1,12"), "sheet 'no 1' may give a child's age"),
        (files, (PHOTOS, "subject,age\n1,12\ns2,25"), "'s1' has photos and no row"),
        (workbook, (PHOTOS, "subject,s1,s2\nage,12,25"), "may give a child's age"),
        (workbook, (PHOTOS, "who,variable,value\ns1,age,12"), "may give a child's age"),
        (workbook, (DATED, "code,dob\ns1,1995"), "sheet 'no 1' may give a child's age"),
    ],
)
def test_ages_that_reach_no_photo_stop_the_command(workspace, form, texts, cause):
    with pytest.raises(curate.CurateError, match=cause):
        curate.add(workspace, "p", labels=form(*texts))
    assert not workspace.root.exists()


def test_a_subjects_age_keeps_their_listed_urls_out(workspace, host):
    urls = "".join(f"\n{host.put(f'/{n}.jpg', jpeg(n))},s{n}" for n in (1, 2))
    curate.add(workspace, workbook(f"url,subject{urls}", AGES))
    assert outcome(workspace) == ["minor", {"young"}]
    assert [r.subject for r in curate.list_records(workspace)] == [None, None]


def test_a_date_of_birth_that_gives_no_age_says_so(workspace):
    (problem,) = curate.add(workspace, "p", labels=files(PHOTOS, BIRTHS)).problems
    assert "without the photo's date" in problem.message


def test_a_column_that_overrules_an_adults_age_is_named(workspace):
    ages = "subject,age,age in photo,relation\ns1,34,12,parent\ns2,25,20,child"
    (problem,) = curate.add(workspace, "p", labels=files(PHOTOS, ages)).problems
    assert "age_in_photo is '12'" in problem.message
    assert outcome(workspace) == ["age unclear", {"young"}]


def test_a_date_of_birth_may_lie_in_two_columns(workspace):
    births = "subject,birth_year,birth_month,year\ns1,1995,4,2005\ns2,1980,May,2005"
    assert curate.add(workspace, "p", labels=files(PHOTOS, births)).problems == ()
    assert outcome(workspace) == ["minor", {"young"}]


def test_a_misfiled_photo_loses_what_was_said_of_the_wrong_subject(workspace):
    curate.add(workspace, "p", by_folder="subject", labels=files("subject,sex\ns1,m\ns2,f"))
    Path("p/s1/a.jpg").rename("p/s2/a.jpg")
    curate.add(workspace, "p", by_folder="subject")
    assert outcome(workspace) == [set(), {"female"}]


def test_a_withdrawn_subject_stays_out_however_the_name_is_spelt(workspace):
    curate.add(workspace, "p", by_folder="subject")
    curate.forget(workspace, subjects="s1")
    save(Path("later/S01/c.jpg"), jpeg(1, 4))
    assert curate.add(workspace, "later", by_folder="subject").forgotten == 1
    with pytest.raises(curate.CurateError, match="forgotten"):
        curate.enroll(workspace, "later")
    curate.readmit(workspace, "s1")
    assert curate.enroll(workspace, "later").subjects == {"S01": 1}


def test_a_namesake_who_stayed_is_not_taken_for_the_withdrawn_subject(workspace):
    curate.add(workspace, "p", labels=files("file,subject\np/s1/a.jpg,Li-Na\np/s2/b.jpg,Lina"))
    assert curate.forget(workspace, subjects="Li-Na").similar_subjects == ["Lina"]
    save(Path("later/Lina/c.jpg"), jpeg(2, 4))
    assert curate.add(workspace, "later", by_folder="subject").kept == 1
