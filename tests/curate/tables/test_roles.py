"""What the user says a column is, and the tables of public sets."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from curate.tables import documents
from curate.tables.labels import read_labels
from curate.tables.roles import given_columns
from data_manifests.attributes import Catalogue
from data_manifests.errors import CurateError
from tests.support.faces import save

GLASSES, NONE = {"eyeglasses": True}, {"eyeglasses": False}


@pytest.fixture
def read(tmp_path):
    def read(text, *columns, name="t.csv", **options):
        path = save(tmp_path / name, text.encode()) if text else tmp_path / name
        return read_labels(
            path, Catalogue(), columns=given_columns(columns, Catalogue()), **options
        )

    return read


def claims(table):
    return [(row.name, row.claims) for row in table.rows]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Bild,Brille\na.jpg,1\nb.jpg,0", ["file=Bild", "glasses=brille"]),
        ("path,Bild,glasses\nx,a.jpg,1\ny,b.jpg,0", ["file=Bild"]),
        ("file,glasses\na.jpg,2\nb.jpg,1", ["glasses=glasses:2/1"]),
        ("file,Bare eyes\na.jpg,Nein\nb.jpg,ja", ["eyeglasses=Bare eyes:nein/ja"]),
        ("file,glasses,old\na.jpg,1,1\nb.jpg,0,1", ["ignore=old"]),
        ("file,kind\na.jpg,glasses\nb.jpg,no_glasses", ["label=kind"]),
        ("file,label\na.jpg,With glasses\nb.jpg,without glasses", []),
        ("file,glasses\na.jpg,glasses\nb.jpg,no glasses", []),
        ("a.jpg 1\nb.jpg  0\n", ["eyeglasses=2"]),
        ("1;a.jpg\n0;b.jpg\n", ["eyeglasses=1"]),
        (",Eyeglasses\na.jpg,1\nb.jpg,-1", []),
        ("My labels,\n,Eyeglasses\n,(yes or no)\na.jpg,1\nb.jpg,-1", []),
        ("Unnamed: 0,Eyeglasses\na.jpg,1\nb.jpg,-1", []),
        (",file,Eyeglasses\n0,a.jpg,1\n1,b.jpg,-1", []),
        ('{"file_name": "a.jpg", "glasses": true}\n\n{"glasses": 0, "file_name": "b.jpg"}\n', []),
        (
            '[\n{"image": "a.jpg", "choice": {"choices": ["Glasses"]}},\n'
            '{"image": "b.jpg", "glasses": 0}]',
            [],
        ),
    ],
)
def test_ways_to_say_the_same(read, text, columns):
    assert claims(read(text, *columns)) == [("a.jpg", GLASSES), ("b.jpg", NONE)]


@pytest.mark.parametrize(
    ("text", "columns", "cause"),
    [
        ("000001.jpg 12\n000002.jpg 30", [], "`--column subject=2`"),
        ("Bild,glasses\na.jpg,1", [], "`--column file=Bild`"),
        ("file,old\na,0\nb,-1", [], "`--column old=old:1/-1`"),
        ("file,split\na,probe", [], "`--column ignore=split`"),
        ("file,old\na,1", ["colour=old"], "ROLE is an attribute or one of: file"),
        ("file,old\na,1", ["old"], "ROLE=HEADING"),
        ("file,old\na,1", ["age=old:1/0"], "only a column of yes and no"),
        ('{"file": "a"}\n{"file": b}', [], "line 2 is not JSON"),
        ('[{"file": "a"}, 3]', [], "object for each photo"),
    ],
)
def test_what_is_unclear_stops_with_its_remedy(read, text, columns, cause):
    with pytest.raises(CurateError, match=cause):
        read(text, *columns)


def test_one_column_may_give_two_attributes(read):
    table = read("file,sex\na,1\nb,2\nc,9", "male=sex:1/2", "female=sex:2/1")
    both = [{"male": True, "female": False}, {"male": False, "female": True}, {}]
    assert ([row.claims for row in table.rows], table.problems) == (both, [])


def test_a_table_knows_the_attributes_that_it_has_columns_for(read):
    table = read("file,subject,glasses,age,sex,hat\na,s1,,,,\n,s1,,30,,")
    assert table.attributes == {"eyeglasses", "young", "old", "male", "female"}
    assert table.of_subjects[0].attributes == table.attributes - {"eyeglasses"}


def test_splits(read):
    table = read("file,split\na,Train\nb,validation\nc,val\nd,TEST\ne,")
    assert [row.provenance.split for row in table.rows] == ["train", "val", "val", "test", None]


def test_label_studios_export(read):
    def answer(choice, **more):
        return {"result": [{"from_name": "glasses", "value": {"choices": [choice], **more}}]}

    tasks = [
        {"data": {"image": "a.jpg"}, "annotations": [answer("Yes"), answer("No")]},
        {"data": {"image": "b.jpg"}, "annotations": [answer("Yes") | {"was_cancelled": True}]},
        {"data": {"image": "c.jpg"}, "annotations": [], "predictions": [answer("Yes")]},
        {"data": {"image": "d.jpg"}, "annotations": [answer("Yes", x=3, y=4)]},
    ]
    expected = [("a.jpg", GLASSES), ("a.jpg", NONE), ("b.jpg", {}), ("c.jpg", {}), ("d.jpg", {})]
    assert claims(read(json.dumps(tasks, indent=2), name="export.json")) == expected


def test_class_names_of_hugging_face(read, tmp_path):
    features = {
        "eyeglasses": {"names": ["glasses", "no_glasses"], "_type": "ClassLabel"},
        "age": {"names": ["0-2", "3-9", "10-19", "20-29"], "_type": "ClassLabel"},
        "labels": {"feature": {"names": ["hat", "narrow_eyes"], "_type": "ClassLabel"}},
    }
    columns = {"file": ["a", "b"], "eyeglasses": [1, -1], "age": [3, 2], "labels": [[0, 1], []]}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(pa.table(columns, metadata=metadata), tmp_path / "t.parquet")
    adult, minor = read("", name="t.parquet").rows
    assert adult.claims == NONE | {"young": True, "old": False, "narrow_eyes": True}
    assert (minor.is_minor, minor.age, minor.claims) == (True, "10-19", {})


@pytest.mark.parametrize("form", ["{} {}", "image_id,x\n{},{}"])
def test_celebas_bare_lists_are_known_by_their_names(read, form):
    text = form.format("000001.jpg", 1)
    assert read(text, name="identity_CelebA.txt").rows[0].provenance.subject == "1"
    assert read(text, name="list_eval_partition.txt").rows[0].provenance.split == "val"


MAAD = "Filename,Identity,Male,Young,Middle_Aged,Senior,Square_Face,Bushy_Eyebrows,No_Eyewear\n"


def test_in_maad_face_0_is_unknown(read):
    table = read(
        f"{MAAD}n000002/0001_01.jpg,2,-1,0,1,-1,0,1,1\nn000003/0001_01.jpg,3,0,-1,0,0,0,0,0"
    )
    first = {"male": False, "female": True, "old": False, "thick_eyebrows": True}
    assert [row.claims for row in table.rows] == [first, {"young": False}]
    assert ([row.is_minor for row in table.rows], table.problems) == ([None, None], [])


def test_of_a_table_over_the_limit_the_rows_of_the_photos_are_read(read, monkeypatch):
    monkeypatch.setattr(documents, "MAX_TABLE_BYTES", 2000)
    text = MAAD + "".join(f"n{n:06}/0001_01.jpg,{n},1,0,0,0,0,0,0\n" for n in range(100))
    (row,) = read(text, photos=["/vgg/test/n000040/0001_01.jpg"]).rows
    assert (row.line, row.provenance.subject) == (42, "40")
    with pytest.raises(CurateError, match="Split it"):
        read(text)


def test_lfws_scores(read):
    text = (
        "# LFW Attribute descriptions\n"
        "#\tperson\timagenum\tMale\tBaby\tChild\tYouth\tMiddle Aged\tEyeglasses\tSmiling\n"
        "Ann Able\t12\t-1.56\t-1.4\t-0.2\t0.8\t-0.1\t2.1e-2\t1\n"
        "Bo\t1\t1.2\t-1\t0.3\t0.5\t-1\t-2\t1\n"
    )
    ann, bo = read(text, name="lfw_attributes.txt").rows
    assert (ann.name, ann.provenance.subject) == ("Ann_Able/Ann_Able_0012.jpg", "Ann_Able")
    assert (ann.claims, ann.is_minor) == (
        GLASSES | {"male": False, "female": True, "young": True},
        None,
    )
    assert bo.age_unclear


def test_yfccs_texts_are_decoded(read):
    header = "downloadurl,unickname,title,usertags\n"
    (row,) = read(f"{header}https://example.org/a%2Cb.jpg,Jos%C3%A9+Ruiz,Emma%2C+7,my+son").rows
    assert (row.name, row.tags) == ("https://example.org/a%2Cb.jpg", ("my son",))
    assert (row.provenance.creator, row.provenance.title) == ("José Ruiz", "Emma, 7")
