import gzip
import io
import random
import tarfile
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import curate
from curate import archives
from curate.archives import base, packed
from curate.discovery import find_dataset, find_photos
from curate.ingest.dataset import read_dataset
from curate.tables.labels import read_labels
from curate.tables.lists import read_list
from data_manifests.attributes import Catalogue
from data_manifests.errors import CurateError
from periocular.image import UnreadableImageError
from tests.support import archives as made
from tests.support.faces import save

KINDS = ["zip", "tar", "tar.gz", "tar.bz2", "tar.xz"]
FILES = {f"in/{n}.jpg": random.Random(n).randbytes(100 + n) for n in range(40)}


@pytest.fixture(autouse=True)
def closed():
    yield
    archives.close_archives()


def contents(path):
    return {f.relative_to(path).as_posix(): archives.read_file(f) for f in archives.files_in(path)}


@pytest.mark.parametrize("kind", [*KINDS, "parquet"])
def test_files_can_be_read_in_any_order_by_many_threads(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(base, "_KEPT_FILES", 3)
    data = made.shard(FILES.items(), 7) if kind == "parquet" else made.packed(kind, FILES)
    files = archives.files_in(save(tmp_path / f"set.{kind}", data))
    assert [file.name for file in files] == [Path(name).name for name in FILES]
    files = random.Random(0).choices(files, k=100)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(archives.read_file, files)) == [
            FILES[f"in/{f.name}"] for f in files
        ]


def test_a_compressed_tar_is_unpacked_once_for_reads_that_are_nearly_in_order(
    tmp_path, monkeypatch
):
    files = archives.files_in(save(tmp_path / "set.tgz", made.tarred(FILES, "gz")))
    opened, original = [], packed.Tar.open
    monkeypatch.setattr(packed.Tar, "open", lambda *a: opened.append(a[1]) or original(*a))
    for start in range(0, 40, 8):
        for file in reversed(files[start : start + 8]):
            archives.read_file(file)
    assert opened == list(range(40))


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_names_stay_inside(tmp_path, kind):
    files = {"../up.jpg": b"1", "/root.jpg": b"2", "./a\\b.jpg": b"3", "é.jpg": b"4"}
    path = save(tmp_path / f"set.{kind}", made.packed(kind, files))
    assert contents(path) == {"up.jpg": b"1", "root.jpg": b"2", "a/b.jpg": b"3", "é.jpg": b"4"}
    assert archives.subfolders(path) == {"a"}
    assert not archives.is_file(path / "a")


def test_a_changed_archive_is_read_anew(tmp_path):
    path = save(tmp_path / "set.zip", made.zipped({"a.jpg": b"1"}))
    before = archives.stamp_of(path / "a.jpg")
    save(path, made.zipped({"a.jpg": b"22"}))
    assert (archives.read_file(path / "a.jpg"), archives.stamp_of(path / "b.jpg")) == (b"22", None)
    assert archives.stamp_of(path / "a.jpg") != before


def test_archives_are_entered_only_where_no_photo_lies_beside_them(workspace, tmp_path):
    inner = made.tarred({"a.jpg": b"", ".git/b.jpg": b"", "notes.txt": b""}, "gz")
    save(tmp_path / "d/outer.zip", made.zipped({"Img/inner.tgz": inner, "__MACOSX/._a.jpg": b""}))
    found = find_dataset(workspace, [tmp_path / "d"])
    assert found.photos == [tmp_path / "d/outer.zip/Img/inner.tgz/a.jpg"]
    assert [Path(name).name for name in found.skipped] == ["notes.txt"]
    photo = save(tmp_path / "d/c.jpg", b"")
    found = find_dataset(workspace, [tmp_path / "d"])
    assert (found.photos, list(found.skipped)) == ([photo], [str(tmp_path / "d/outer.zip")])


def test_a_table_in_an_archive_is_read(tmp_path):
    path = save(tmp_path / "set.tgz", made.tarred({"t.csv": b"file,old\na.jpg,1"}, "gz"))
    assert read_labels(path / "t.csv", Catalogue()).rows[0].claims == {"old": True}


def endless(header):
    return gzip.compress(header.tobuf(tarfile.GNU_FORMAT)) + gzip.compress(bytes(10**7)) * 1000


def member(size, kind=tarfile.REGTYPE):
    header = tarfile.TarInfo("a.jpg")
    header.size, header.type = size, kind
    return header


def with_password():
    data = bytearray(made.zipped({"a.jpg": b""}))
    data[data.index(b"PK\1\2") + 8] |= 1
    return bytes(data)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: endless(member(10**10)), "over 100 times"),
        (lambda: endless(member(10**10, tarfile.GNUTYPE_LONGNAME)), "a header claims"),
        (lambda: made.zipped({f"{n}.jpg": bytes(10**6) for n in range(20)}), "over 100 times"),
        (
            lambda: made.zipped(
                {f"{n}.zip": made.zipped({"a.jpg": bytes(10**6)}) for n in range(9)}
            ),
            "over 100 times",
        ),
        (
            lambda: made.zipped({"b.zip": made.zipped({"c.zip": made.zipped(FILES)})}),
            "in an archive in an",
        ),
        (lambda: made.zipped(FILES)[:-30], "damaged"),
        (lambda: made.tarred(FILES)[:5120], "damaged"),
        (lambda: made.tarred(FILES, "gz")[:3000], "damaged"),
        (lambda: made.zipped(FILES, zipfile.ZIP_BZIP2), "Deflate"),
        (with_password, "password"),
        (lambda: b"Not found", "no archive"),
    ],
)
def test_an_archive_is_refused_with_its_cause_in_little_memory(
    workspace, tmp_path, monkeypatch, make, cause
):
    monkeypatch.setattr(base, "_SMALL_BYTES", 5 * 10**6)
    path = save(tmp_path / "set.zip", make())
    tracemalloc.start()
    with pytest.raises(CurateError, match=cause):
        find_dataset(workspace, [path])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30e6


def test_one_damaged_file_of_a_zip_leaves_the_others(tmp_path):
    data = made.zipped({"a.jpg": b"first", "b.jpg": b"second"}, zipfile.ZIP_STORED)
    path = save(tmp_path / "set.zip", data.replace(b"first", b"worst"))
    with pytest.raises(UnreadableImageError, match="CRC"):
        archives.read_file(path / "a.jpg")
    assert archives.read_file(path / "b.jpg") == b"second"


def test_a_hard_link_is_its_target(tmp_path):
    buffer, link = io.BytesIO(made.tarred({"b.jpg": b"1"})), member(0, tarfile.LNKTYPE)
    link.linkname = "b.jpg"
    with tarfile.open(fileobj=buffer, mode="a") as archive:
        archive.addfile(link)
    assert contents(save(tmp_path / "set.tar", buffer.getvalue())) == {"a.jpg": b"1", "b.jpg": b"1"}


@pytest.mark.parametrize("names", [["a.jpg", "b.jpg"], ["x/a.jpg", "y/a.jpg"], [None, None]])
def test_each_row_of_a_shard_names_its_own_picture(tmp_path, names):
    data = made.shard(
        zip(names, [b"1", b"2"], strict=True), old=[True, False], file_name=["p", "q"]
    )
    table = read_list(save(tmp_path / "s.parquet", data), Catalogue())
    found = [(archives.read_file(Path(row.name)), row.claims["old"]) for row in table.rows]
    assert (found, table.problems) == ([(b"1", True), (b"2", False)], [])


def test_a_shard_may_only_point_to_its_pictures(tmp_path):
    photo = save(tmp_path / "a.jpg", b"1")
    path = save(tmp_path / "s.parquet", made.shard([(str(photo), None)]))
    assert [row.name for row in read_list(path, Catalogue()).rows] == [str(photo)]


def test_folders_of_any_depth(workspace, tmp_path):
    folders = [tmp_path / "a"]
    for _ in range(1100):
        folders[-1].mkdir()
        folders.append(folders[-1] / "a")
    photo = folders.pop().with_suffix(".jpg")
    photo.write_bytes(b"")
    try:
        assert find_photos(workspace, folders[0]) == [photo]
    finally:  # shutil.rmtree cannot go so deep.
        photo.unlink()
        for folder in reversed(folders):
            folder.rmdir()


FEW = dict(list(FILES.items())[:3]) | {"metadata.jsonl": b'{"file_name": "in/0.jpg", "old": 1}'}
WHOLE = {kind: made.packed(kind, FEW) for kind in KINDS} | {
    "parquet": made.shard(FEW.items(), old=[1, 0, 1, 0], tags=[["a"]] * 4)
}


@given(st.sampled_from(sorted(WHOLE)), st.integers(0, 10**6), st.binary(max_size=4))
def test_damage_anywhere_gives_a_reason(tmp_path_factory, kind, place, noise):
    data, folder = WHOLE[kind], tmp_path_factory.getbasetemp()
    place %= len(data)
    path = save(
        folder / f"damaged.{kind}", data[:place] + noise + data[place + len(noise or data) :]
    )
    with suppress(CurateError):
        for photo in read_dataset(curate.Workspace(folder / "unused"), [path]).photos:
            assert isinstance(archives.read_file(photo), bytes)
    archives.close_archives()
