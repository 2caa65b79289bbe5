"""`add` of an archive against its folder, the memory of reading one, and an endless one."""

import gzip
import resource
import subprocess
import sys
import tarfile
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.common import arguments, run_curate, run_python, scratch, table

# It reads as `add` does, in threads, and notes the memory after listing and after each quarter.
_READ = """
import json, sys, time, psutil
from concurrent.futures import ThreadPoolExecutor
from curate import Workspace, archives
from curate.ingest.dataset import read_dataset
started = time.process_time()
photos = read_dataset(Workspace(sys.argv[2]), [sys.argv[1]]).photos
memory = [psutil.Process().memory_info().rss]
with ThreadPoolExecutor(6) as threads:
    for start in range(0, len(photos), 100):
        list(threads.map(archives.read_file, photos[start : start + 100]))
        memory.append(psutil.Process().memory_info().rss)
quarters = [memory[(len(memory) - 1) * n // 4] // 10**6 for n in range(5)]
print(json.dumps([len(photos), time.process_time() - started, quarters]))
"""
_CAP = 10**9


def pack(photos, folder):
    """The photos as a folder of links, and in each kind of archive."""
    (folder / "folder").mkdir(parents=True)
    with (
        zipfile.ZipFile(folder / "set.zip", "w", zipfile.ZIP_DEFLATED) as zipped,
        tarfile.open(folder / "set.tar.gz", "w:gz", compresslevel=1) as tarred,
    ):
        for photo in photos:
            (folder / "folder" / photo.name).symlink_to(photo)
            zipped.write(photo, f"set/{photo.name}")
            tarred.add(photo, f"set/{photo.name}")
    # One row group is the hardest shard to stream.
    images = [{"bytes": photo.read_bytes(), "path": photo.name} for photo in photos]
    pq.write_table(pa.table({"image": images}), folder / "set.parquet")
    return [folder / name for name in ("folder", "set.zip", "set.tar.gz", "set.parquet")]


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def refusal(folder):
    """Of a tar.gz of 100 MB that would unpack to 100 GB, under a cap on memory."""
    header = tarfile.TarInfo("a.jpg")
    header.size = 10**11
    zeros = gzip.compress(bytes(10**7))
    (folder / "endless.tgz").write_bytes(gzip.compress(header.tobuf()) + zeros * 10_000)
    started = cpu_seconds()
    result = subprocess.run(
        [sys.executable, "-m", "curate", "-w", folder / "unused", "add", folder / "endless.tgz"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (_CAP, _CAP)),
        capture_output=True,
        text=True,
    )
    seconds = cpu_seconds() - started
    print(f"\nExit status {result.returncode} after {seconds:.1f} CPU seconds: {result.stderr}")


def main():
    options = arguments(__doc__, "photos", added=3000)
    photos = sorted(options.photos.glob("*.jpg"))
    with scratch() as folder:
        rows = []
        for path in pack(photos[: options.added], folder / "some"):
            started = cpu_seconds()
            kept = run_curate("-w", folder / f"of {path.name}", "add", path).result["kept"]
            rows.append((path.name, kept, cpu_seconds() - started))
        table(
            [f"`add` of {options.added:,}", "Kept", "CPU seconds", "Against the folder"],
            [(name, kept, f"{cpu:.1f}", f"{cpu / rows[0][2]:.2f}") for name, kept, cpu in rows],
        )
        rows = []
        for path in pack(photos, folder / "all"):
            count, cpu, memory = run_python("-c", _READ, path, folder / "unused").result
            rows.append((path.name, count, f"{cpu:.1f}", ", ".join(map(str, memory))))
        table(["Reading alone", "Photos", "CPU seconds", "MB when listed, and by quarter"], rows)
        refusal(folder)


if __name__ == "__main__":
    main()
