"""Files inside zip and tar archives and Parquet shards, read in place.

Such a file's path runs through its archive, as if that were a folder: `set.zip/train/1.jpg`. These
functions take ordinary paths too.
"""

from curate.archives.paths import (
    close_archives,
    files_in,
    in_reading_order,
    is_archive,
    is_file,
    open_file,
    read_file,
    size_of,
    stamp_of,
    subfolders,
    top_folder,
)

__all__ = [
    "close_archives",
    "files_in",
    "in_reading_order",
    "is_archive",
    "is_file",
    "open_file",
    "read_file",
    "size_of",
    "stamp_of",
    "subfolders",
    "top_folder",
]
