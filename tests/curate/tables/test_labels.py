import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import curate
from curate.tables.cells import plain, write_csv
from curate.tables.labels import read_labels
from data_manifests.attributes import Catalogue
from tests.support.faces import jpeg, save

EXPECTED = {"é.jpg": {"eyeglasses": True, "narrow_eyes": False}, "b.jpg": {"eyeglasses": False}}


def read(path, content):
    table = read_labels(save(path, content), Catalogue())
    return {row.name: row.claims for row in table.rows}, [
        (p.line, p.message) for p in table.problems
    ]


@given(
    separator=st.sampled_from([",", ";", "\t", ", "]),
    words=st.sampled_from(
        [("1", "0"), ("1", "-1"), ("Yes", "NO"), ("TRUE", "false"), ("1.0", "0.0")]
    ),
    header=st.sampled_from(
        [("file", "eyeglasses", "narrow_eyes"), ("File Name", " GLASSES ", "Narrow Eyes")]
    ),
    title=st.sampled_from([[], ["My labels"], ["Labels, 2026", ""]]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_however_a_table_is_saved_it_reads_the_same(
    tmp_path_factory, separator, words, header, title, newline, encoding
):
    rows = header, ("é.jpg", *words), ("", "", ""), ("b.jpg", words[1], "")
    text = newline.join([*title, *map(separator.join, rows), ""])
    assert read(tmp_path_factory.getbasetemp() / "table.csv", text.encode(encoding)) == (
        EXPECTED,
        [],
    )


def test_xlsx(tmp_path):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in (
        ["Labels"],
        [],
        ["File", "Eyeglasses", "Narrow eyes"],
        ["é.jpg", True, 0],
        ["b.jpg", -1],
    ):
        book.active.append(row)
    book.save(buffer)
    assert read(tmp_path / "t.xlsx", buffer.getvalue()) == (EXPECTED, [])


def test_celebas_list(tmp_path):
    text = b"1\n5_o_Clock_Shadow Bushy_Eyebrows Heavy_Makeup Male Hat \n1.jpg -1  1 -1 -1  1\n"
    claims = {"thick_eyebrows": True, "eye_makeup": False, "male": False, "female": True}
    assert read(tmp_path / "list_attr.txt", text) == ({"1.jpg": claims}, [])


def test_fairfaces_table_leaves_out_possible_minors(cli, tmp_path):
    for number in 1, 2:
        save(tmp_path / f"val/{number}.jpg", jpeg(number))
    rows = "val/1.jpg,more than 70,Male,Southeast Asian,True\nval/2.jpg,10-19,Female,White,False"
    save(tmp_path / "ff.csv", f"file,age,gender,race,service_test\n{rows}".encode())
    cli("add", "val", "--labels", "ff.csv")
    adult, minor = cli.json("list")
    assert {name for name, value in adult["labels"].items() if value} == {"old", "male", "asian"}
    assert (adult["labels"]["white"], adult["labels"]["eyeglasses"]) == (False, None)
    assert (minor["status"], minor["reason"][:5]) == ("rejected", "minor")


def test_what_cannot_be_used_is_reported_by_line(cli, tmp_path):
    save(tmp_path / "a.jpg", jpeg(1))
    save(tmp_path / "t.csv", b"file,old,hat,male\n\nA.JPG,maybe,1,1\nz.jpg,1,1,1\n")
    problems = cli.json("add", "a.jpg", "--labels", "t.csv")["problems"]
    assert [problem["line"] for problem in problems] == [1, 3, 4]
    assert all(
        word in p["message"] for word, p in zip(("hat", "maybe", "z.jpg"), problems, strict=True)
    )
    assert cli.json("list")[0]["labels"]["male"] is True


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.jpg,1\n", "no header row"),
        ("file,old\na.jpg,0\nb.jpg,-1\n", "both 0"),
        ("file,old,Old\na.jpg,1,0\n", "two columns"),
        ("file,old\nz.jpg,1\n", "No row"),
    ],
)
def test_an_ambiguous_table_is_refused_before_anything_is_written(workspace, tmp_path, text, cause):
    with pytest.raises(curate.CurateError, match=cause):
        curate.add(
            workspace,
            [save(tmp_path / "a.jpg", jpeg(1))],
            labels=[save(tmp_path / "t.csv", text.encode())],
        )
    assert not workspace.root.exists()


@given(st.text("=+-@'\t\r\n\",a", min_size=1))
def test_a_written_cell_is_no_formula_and_reads_back(text):
    _, (cell,) = csv.reader(io.StringIO(write_csv(["title"], [[text]]).decode(), newline=""))
    assert cell[0] not in "=+-@\t\r"
    assert plain(cell) == text


@pytest.mark.parametrize("zero", ["0", "0.0", "0,0", "-0", "+0", "00", "0.00E+00", "'0", "\uff10"])
@pytest.mark.parametrize("minus_one", ["-1", "-1.0", "\u22121", "-1.000e+00"])
def test_every_spelling_of_0_beside_minus_1_is_refused(tmp_path, zero, minus_one):
    with pytest.raises(curate.CurateError, match=r"both 0 \(line 2\) and -1 \(line 3\)"):
        read(tmp_path / "t.csv", f"file;old\na.jpg;{zero}\nb.jpg;{minus_one}\n".encode())


def test_an_unreadable_value_lists_the_accepted_ones(tmp_path):
    _, (gender, old) = read(tmp_path / "t.csv", b"file,gender,old\na.jpg,2,maybe\n")
    assert "male, m, man, female" in gender[1]
    assert "yes, no, true, false" in old[1]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("\x1b[31mRed\x1b[0m", "Red"),
        ("\x1b]0;title\x07a\x00\x9b2J\x08\u202e", "a"),
        ("\x00=1+1", "'=1+1"),
    ],
)
def test_no_control_character_is_written(text, written):
    assert write_csv([text], [[text]]).decode() == f"{written}\r\n" * 2


def subject_of(tmp_path, cell, file="a.jpg"):
    path = save(tmp_path / "t.csv", write_csv(["file", "subject"], [[file, cell]]))
    return read_labels(path, Catalogue()).rows[0].provenance.subject


@pytest.mark.parametrize(
    "cell",
    [
        "NA",
        "na",
        "N/A",
        "#N/A",
        "<NA>",
        "nan",
        "NaN",
        "NULL",
        "None",
        "unknown",
        "Unknown",
        "?",
        "??",
        "-",
        ".",
        "-1",
        "-1.0",
        "-99",
    ],
)
def test_a_missing_value_is_no_subject(tmp_path, cell):
    assert subject_of(tmp_path, cell, "./a.jpg") is None


@pytest.mark.parametrize("cell", ["Na", "Nan", "Nana", "NA01", "0", "s-1", "李"])
def test_a_name_is_a_subject(tmp_path, cell):
    assert subject_of(tmp_path, cell) == cell


def test_a_folders_name_is_no_missing_value(tmp_path):
    assert subject_of(tmp_path, "NA", "photos\\NA\\a.jpg") == "NA"


@pytest.mark.parametrize("cells", ["1 5 3 4", "1 2 2", "0 1 2", "1.0 2.0", "1 10 80"])
def test_the_1_of_a_scale_or_code_is_no_yes(tmp_path, cells):
    rows = [(f"{n}.jpg", cell, 1) for n, cell in enumerate(cells.split())]
    claims, problems = read(tmp_path / "t.csv", write_csv(["file", "glasses", "old"], rows))
    assert list(claims.values()) == [{"old": True}] * len(rows)
    assert "a scale or a code" in problems[0][1]


@pytest.mark.parametrize("odd", ["99", "0.93"])
def test_a_missing_value_or_a_probability_leaves_1_and_0_their_meaning(tmp_path, odd):
    claims, problems = read(tmp_path / "t.csv", f"file,old\na,1\nb,0\nc,{odd}".encode())
    assert claims == {"a": {"old": True}, "b": {"old": False}, "c": {}}
    assert [line for line, _ in problems] == [4]


@pytest.mark.parametrize("name", ["Total", ""])
def test_a_row_of_totals_makes_no_scale(tmp_path, name):
    claims, _ = read(tmp_path / "t.csv", f"file,old\na,1\nb,1\n{name},2".encode())
    assert claims["a"] == claims["b"] == {"old": True}


@pytest.mark.parametrize("name", ["Summe", "Grand Total:", "Total général", "Gesamtergebnis"])
def test_rows_that_sum_up_the_others_change_nothing(tmp_path, name):
    text = f"old;file;age\n1;a;60\n1;b;70\n2;{name};2\n1,0;Mean;65\n0;total.jpg;40"
    claims, problems = read(tmp_path / "t.csv", text.encode())
    assert {file: own["old"] for file, own in claims.items()} == {"a": 1, "b": 1, "total.jpg": 0}
    assert problems == []


@pytest.mark.parametrize(
    "words", ["WAHR FALSCH", "VRAI FAUX", "VERDADERO FALSO", "DOĞRU YANLIŞ", "ИСТИНА ЛОЖЬ"]
)
def test_a_spreadsheet_writes_true_and_false_in_its_own_language(tmp_path, words):
    yes, no = words.split()
    text = f"file;glasses;minor\na;{yes};{no}\nb;{no};{yes}"
    table = read_labels(save(tmp_path / "t.csv", text.encode()), Catalogue())
    assert [(row.claims["eyeglasses"], row.is_minor) for row in table.rows] == [(1, 0), (0, 1)]
    assert table.problems == []
