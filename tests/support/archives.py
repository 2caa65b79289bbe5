"""Archives and Parquet shards, made of names and contents."""

import io
import tarfile
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, compression=""):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def packed(suffix, files):
    return zipped(files) if suffix == "zip" else tarred(files, suffix[4:])


def shard(pictures, row_group_size=2, **columns):
    """`pictures` are pairs of a name and a content, as `datasets` embeds them."""
    images = [{"bytes": content, "path": name} for name, content in pictures]
    kind = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
    buffer = io.BytesIO()
    table = pa.table({"image": pa.array(images, kind), **columns})
    pq.write_table(table, buffer, row_group_size=row_group_size)
    return buffer.getvalue()
