"""Ages and labels that lie in classes, codes and nested fields."""

import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from curate.tables.labels import read_labels
from curate.tables.roles import given_columns
from data_manifests.attributes import Catalogue
from data_manifests.errors import CurateError

HELD, NO_AGE = (True, True), (None, False)
MINOR, ADULT = (True, False), (False, False)


@pytest.fixture
def read(tmp_path):
    def read(content, *columns):
        path = tmp_path / "table"
        if isinstance(content, pa.Table):
            pq.write_table(content, path, row_group_size=1)
        else:
            path.write_text(content if isinstance(content, str) else json.dumps(content))
        return read_labels(path, Catalogue(), columns=given_columns(columns, Catalogue())).rows

    return read


def column(heading, *cells):
    return pd.DataFrame({"file": [f"{n}.jpg" for n in range(len(cells))], heading: cells}).to_csv()


def ages(rows):
    return [(row.is_minor, row.age_unclear) for row in rows]


@pytest.mark.parametrize("heading", ["label", "remarks"])
@pytest.mark.parametrize(
    "cell", ["child", "Glasses, Child", "['teen', 'glasses']", '{"choices":["Child","Glasses"]}']
)
def test_a_child_among_the_classes_is_held(read, heading, cell):
    assert ages(read(column(heading, cell, "glasses", "1"))) == [HELD, NO_AGE, NO_AGE]


@pytest.mark.parametrize("cells", [("3-9", "20-29", "70+"), ("(8, 12)", "(25, 32)", "(38, 43)")])
def test_age_groups_under_any_heading_need_a_word(read, cells):
    with pytest.raises(CurateError, match="--column age=label"):
        read(column("label", *cells))
    assert ages(read(column("label", *cells), "age=label")) == [MINOR, ADULT, ADULT]


def test_other_ranges_are_no_ages(read):
    assert ages(read(column("frames", "1-4", "5-8"))) == [NO_AGE, NO_AGE]


@pytest.mark.parametrize("heading", ["age_over_40", "not_adult", "MinorFlag"])
def test_the_flag_offered_for_yes_and_no_deletes_nothing(read, heading):
    table = column(heading, "1.0", "0", "TRUE")
    with pytest.raises(CurateError, match=f"--column maybe_child={heading}"):
        read(table)
    assert ages(read(table, f"maybe_child={heading}")) == [HELD, NO_AGE, HELD]


def test_codes_give_splits(read):
    table = column("split", 2, 0, 1)
    with pytest.raises(CurateError, match="split=split:0/1/2"):
        read(table)
    for codes, splits in ("0/1/2", ["test", "train", "val"]), ("1/0", [None, "test", "train"]):
        assert [row.provenance.split for row in read(table, f"split=split:{codes}")] == splits


def test_codes_give_both_genders(read):
    claims = [row.claims for row in read(column("sex", 1, 0, 9), "gender=sex:0/1")]
    assert claims == [{"male": False, "female": True}, {"male": True, "female": False}, {}]
    with pytest.raises(CurateError, match="MALE/FEMALE"):
        read(column("sex", 1, 0), "gender=sex:0/1/2")


@pytest.mark.parametrize("is_indexed", [False, True])
@pytest.mark.parametrize("orient", ["columns", "index", "split", "table"])
def test_json_as_pandas_writes_it(read, orient, is_indexed):
    frame = pd.DataFrame({"file": ["a.jpg", "b.jpg"], "age": [12, 40], "glasses": [True, False]})
    rows = read((frame.set_index("file") if is_indexed else frame).to_json(orient=orient))
    assert [(row.name, row.is_minor, row.claims["eyeglasses"]) for row in rows] == [
        ("a.jpg", True, True),
        ("b.jpg", False, False),
    ]


def test_coco_is_refused_by_name(read):
    with pytest.raises(CurateError, match="COCO"):
        read({"images": [{"id": 1, "file_name": "a.jpg"}], "annotations": []})


def test_json_of_bare_values_is_refused(read):
    with pytest.raises(CurateError, match="no header"):
        read({"a.jpg": 12, "b.jpg": 40})


@pytest.mark.parametrize("form", [list, pa.Table.from_pylist])
@pytest.mark.parametrize("wrap", [lambda face: face, lambda face: [face]])
def test_a_nested_age_is_not_lost(read, form, wrap):
    faces = {"a.jpg": wrap({"age": 12, "x": 0.5}), "b.jpg": None, "c.jpg": wrap({"age": 40})}
    table = form([{"file": name, "about": face} for name, face in faces.items()])
    with pytest.raises(CurateError, match=r"--column age=about\.age"):
        read(table)
    assert ages(read(table, "age=about.age")) == [MINOR, NO_AGE, ADULT]


def test_nested_classes_have_their_names(read):
    features = {"face": {"glasses": {"names": ["yes", "no"], "_type": "ClassLabel"}}}
    table = pa.table(
        {"file": ["a.jpg", "b.jpg"], "face": [{"glasses": 0}, {"glasses": 1}]},
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )
    rows = read(table, "glasses=face.glasses")
    assert [row.claims["eyeglasses"] for row in rows] == [True, False]


@pytest.mark.parametrize("kind", ["rectanglelabels", "polygonlabels"])
def test_a_region_gives_no_label_but_may_show_a_child(read, kind):
    def task(name):
        place = {"x": 1} if kind == "rectanglelabels" else {"points": []}
        result = {"from_name": "label", "type": kind, "value": place | {kind: [name]}}
        return {"data": {"image": f"{name}.jpg"}, "annotations": [{"result": [result]}]}

    rows = read([task("Child"), task("Glasses")])
    assert ages(rows) == [HELD, NO_AGE]
    assert not rows[1].claims


def test_row_names_from_r_are_named_as_the_cause(read):
    with pytest.raises(CurateError, match=r"row\.names"):
        read('"file" "age"\n"1" "a.jpg" 12\n"2" "b.jpg" 44\n')


@pytest.mark.parametrize(("heading", "told"), [("file", ()), ("Bild", ("file=Bild",))])
def test_spaces_part_columns_only_if_every_row_fits(read, heading, told):
    assert ages(read(f'"{heading}" "age"\n"a b.jpg" 12\n"b.jpg" 44\n', *told)) == [MINOR, ADULT]
    with pytest.raises(CurateError, match="line 2 does not fit"):
        read(f"{heading} subject no age\na.jpg 3 12\n", *told)
