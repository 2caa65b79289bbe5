import datetime
import io
import re
import shlex

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curate.tables.cells import write_csv
from curate.tables.labels import read_labels
from curate.tables.roles import given_columns
from data_manifests.attributes import Catalogue
from data_manifests.errors import CurateError
from tests.support.faces import jpeg, save

THIS_YEAR = datetime.date.today().year


@pytest.fixture
def read(tmp_path):
    def read(cells, *columns):
        content = write_csv(["file", *cells], [["a.jpg", *cells.values()]])
        return read_labels(
            save(tmp_path / "t.csv", content),
            Catalogue(),
            columns=given_columns(columns, Catalogue()),
        )

    return read


def cases(text):
    return text.split("|")


@pytest.mark.parametrize(
    "age",
    cases(
        "Oct-19|19-Oct|19. Okt|10/19|19/10/2026|2019-10-01|19.10.|43739|43739.0|young|"
        "-1|-25|29-20|20-19-5|25?|25 or 12|999|20%|25 kg|#VALUE!|yes|1e400"
    ),
)
def test_an_unreadable_age_is_unclear_and_is_reported(read, age):
    table = read({"age": age})
    (row,), (problem,) = table.rows, table.problems
    assert (row.is_minor, row.age_unclear, row.claims) == (True, True, {})
    assert age in row.age
    assert age in problem.message
    assert "20-29" in problem.message


@pytest.mark.parametrize(
    "age",
    cases(
        "0|17|17.9|17,9|10-19|10 to 19|30 weeks|36 months|200 days|12 years 3 months|under 30|"
        "<18|10s|about 18|16+|(15, 20)|24-36 months|teen|Child"
    ),
)
def test_an_age_that_may_be_under_18(read, age):
    table = read({"age": age})
    assert (table.rows[0].is_minor, table.rows[0].age, table.problems) == (True, age, [])
    assert not table.rows[0].age_unclear


YOUNG, BETWEEN, OLD = ({"young": y, "old": o} for y, o in [(1, 0), (0, 0), (0, 1)])


@pytest.mark.parametrize(
    ("age", "claims"),
    [
        *((age, YOUNG) for age in cases("18|25|25.0|25,5|25 years|25 yrs|25y|25 y/o|2.5E+01")),
        *((age, YOUNG) for age in cases("20-29|20 \u2013 29|20 to 29 years|twenty-five|'25")),
        *((age, YOUNG) for age in cases("25 years 3 months|25-year-old|25 Years Old|~25|25歳")),
        *((age, BETWEEN) for age in cases("30s|30's|mid-30s|thirties|(38, 43)|forty")),
        *((age, OLD) for age in cases("more than 70|70+|>= 65|65 and over|65+ years|elderly")),
        *((age, {}) for age in cases("adult|Adult|18+|over 18")),
        ("25-34", {"old": False}),
    ],
)
def test_an_adult_age(read, age, claims):
    table = read({"age": age})
    assert (table.rows[0].is_minor, table.rows[0].claims, table.problems) == (False, claims, [])


@pytest.mark.parametrize("age", ["", "unknown", "N/A", "NaN", "?", "-"])
def test_an_unknown_age(read, age):
    table = read({"age": age})
    assert (table.rows[0].is_minor, table.rows[0].age, table.problems) == (None, None, [])


@pytest.mark.parametrize(
    "heading", cases("Age (years)|age_group|AgeRange|agegroup|Subject age|ageAtCapture|Alter|Âge")
)
def test_other_headings(read, heading):
    assert [read({heading: age}).rows[0].is_minor for age in ("12", "25")] == [True, False]


@pytest.mark.parametrize(
    ("cells", "is_minor"),
    [
        ({"Age in months": "30"}, True),
        ({"age_mo": "30"}, True),
        ({"age_days": "100"}, True),
        ({"Age in months": "360"}, False),
        ({"Birth year": THIS_YEAR - 10}, True),
        ({"birth_year": THIS_YEAR - 18}, True),
        ({"DOB": f"03/04/{THIS_YEAR - 5}"}, True),
        ({"born": "1980"}, None),
        ({"born": "1980", "date_taken": "1990-05-01"}, True),
        ({"born": "1980-05-02", "date_taken": "1998-05-01"}, True),
        ({"born": "1980-05-01", "date_taken": "1998:05:01 10:00:00"}, False),
        ({"age": "25", "age_group": "10-19"}, True),
        ({"age": "25", "born": THIS_YEAR - 10}, True),
        ({"age": "25", "age_group": ""}, False),
        ({"age": "25", "is_minor": "yes"}, True),
        *(
            ({"dob": "1995-01-01", heading: day}, is_minor)
            for heading in cases("session_date|date|Acquisition Date|year|DateTimeOriginal")
            for day, is_minor in [("2005", True), ("2020-01-01", False), ("soon", True)]
        ),
        ({"dob": "1995", "visit": "2"}, None),
        ({"dob": "1995", "consent_date": "2005", "photo_date": "2020"}, False),
        ({"age": "45", "unit": "Day surgery"}, False),
        ({"Middle_Aged": "1"}, None),
        ({"age": "30", "age_unit": "months"}, True),
        ({"age": "30", "unit": "ICU"}, False),
        ({"age": "30", "Age units": "years"}, False),
        ({"age": "30", "age_unit": "moons"}, True),
        ({"agemos": "30"}, True),
        ({"yrs": "12"}, True),
        ({"RIDAGEYR": "12"}, True),
        ({"life_stage": "child"}, True),
        ({"life_stage": "adult"}, False),
        ({"juvenile": "yes"}, True),
        ({"18+": "no"}, True),
        ({"Age 18+": "yes"}, False),
        ({"<18": "yes"}, True),
        ({"over_18": "no"}, True),
        ({"child": "no"}, None),
        ({"group": "Children"}, True),
        ({"category": "teenager"}, True),
        ({"group": "control", "occlusion": "minor"}, None),
        ({"age": "25", "age_confidence": "0.9", "birth_place": "Rome", "page": "3"}, False),
    ],
)
def test_columns_that_tell_of_age(read, cells, is_minor):
    assert read(cells).rows[0].is_minor is is_minor


def test_adult_ages_that_disagree_claim_only_what_they_share(read):
    assert read({"age": "25", "age_group": "30-39"}).rows[0].claims == {"old": False}


@pytest.mark.parametrize(
    ("cells", "role"),
    [
        ({"age at onset": "12"}, "age"),
        ({"Aged_30_plus": "1"}, "maybe_child"),
        ({"predicted age": "30"}, "age"),
        ({"age_class": "3"}, "age"),
        ({"mother born": THIS_YEAR}, "born"),
        ({"DOB": "03/04/12"}, "born"),
        ({"dateOfBirth": "41000"}, "born"),
        ({"dob": "1995", "consent_date": "2005-01-01"}, "taken"),
        ({"age": "30", "unit": "months"}, "age_unit"),
    ],
)
def test_a_column_that_may_tell_of_age_needs_the_users_word(read, cells, role):
    heading = list(cells)[-1]
    with pytest.raises(CurateError) as stop:
        read(cells)
    flags = [shlex.split(flag)[1] for flag in re.findall("`(.*?)`", str(stop.value))]
    assert flags == [f"{role}={heading}", f"ignore={heading}"]
    told, ignored = (read(cells, flag).rows[0].is_minor for flag in flags)
    assert told != ignored
    assert ignored is not True


def test_ages_that_may_be_numbers_of_classes_stop_the_command(tmp_path):
    path = save(tmp_path / "t.csv", b"file,age\na,0\nb,3\nc,8")
    with pytest.raises(CurateError, match="may be classes"):
        read_labels(path, Catalogue())


@pytest.mark.parametrize(
    "cells",
    [{"age": "25", "age_group": "10-19"}, {"group": "child"}, {"dob": "1995", "date": "soon"}],
)
def test_a_doubt_is_unclear_and_no_minor(read, cells):
    table = read(cells)
    assert table.rows[0].age_unclear
    assert "held" in table.problems[0].message


@pytest.mark.parametrize(
    "born", cases("1990-04-23|23/04/1990|04/23/1990|23.4.1990|23 Apr 1990|April 23, 1990|1990/4/23")
)
def test_every_spelling_of_a_date_gives_the_same_age(read, born):
    table = read({"dob": born, "date": "2020-06-01"})
    assert (table.rows[0].claims, table.problems) == (BETWEEN, [])


def test_a_date_that_can_be_read_two_ways_is_reported_where_that_matters(read):
    assert read({"dob": "03/09/1980", "date": "2020-06-01"}).problems == []
    table = read({"dob": "03/09/1990", "date": "2020-06-01"})
    assert table.rows[0].claims == {"old": False}
    assert "leave open" in table.problems[0].message


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("file,note,age,eyeglasses", "a.jpg,red, blue,12,1"),
        ("file,height,age,eyeglasses", "a.jpg,1,45,12,"),
        ("note,file,age,eyeglasses", "red, blue,a.jpg,12,1"),
    ],
)
def test_a_stray_comma_beside_ages_is_named(tmp_path, header, row):
    content = f"{header}\n{row}\nb.jpg,b.jpg,30,1\n".encode()
    with pytest.raises(CurateError, match="line 2 has more cells"):
        read_labels(save(tmp_path / "t.csv", content), Catalogue())


def test_date_cells_merged_cells_and_formulas_without_a_value(tmp_path):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in ("file", "age"), ("a", datetime.date(2019, 10, 1)), ("b", 9), ("c",), ("d", 25.0):
        book.active.append(row)
    book.active.append(("e", "=2020-2011"))
    book.active.merge_cells("B3:B4")
    book.save(buffer)
    table = read_labels(save(tmp_path / "t.xlsx", buffer.getvalue()), Catalogue())
    assert [row.is_minor for row in table.rows] == [True, True, True, False, True]


@given(st.dates(), st.sampled_from(["%b-%y", "%d-%b", "%d/%m", "%d.%m.%Y", "%Y-%m-%d", "%b %d"]))
def test_no_date_is_an_adult_age(tmp_path_factory, day, form):
    form = form.replace("%y", f"{day.year % 100:02}")  # Windows has none before 1900.
    path = save(tmp_path_factory.getbasetemp() / "t.csv", f"file,age\na,{day:{form}}".encode())
    assert read_labels(path, Catalogue()).rows[0].is_minor is True


def test_add_keeps_out_an_age_that_a_spreadsheet_rewrote(cli, tmp_path):
    save(tmp_path / "a.jpg", jpeg(1))
    save(tmp_path / "t.csv", b"file,Age (years)\na.jpg,Oct-19\n")
    cli.json("add", "a.jpg", "--labels", "t.csv")
    assert cli.json("list")[0]["status"] == "held"


def test_a_unit_in_a_second_row_of_headings_counts(tmp_path):
    path = tmp_path / "ages.csv"
    path.write_text("file,age\n,(months)\na.jpg,30\nb.jpg,300\n")
    assert [row.is_minor for row in read_labels(path, Catalogue()).rows] == [True, False]


def test_among_ranges_such_a_date_is_the_range_that_it_was(tmp_path):
    ages = "20-29", "Oct-19", "03-Sep", "19. Okt", "Oct-85", "May"
    path = save(tmp_path / "t.csv", write_csv(["file", "age"], enumerate(ages)))
    found = [(row.is_minor, row.age_unclear) for row in read_labels(path, Catalogue()).rows]
    assert found == [(False, False), *[(True, False)] * 3, *[(True, True)] * 2]
