"""Pictures that their host serves on their side.

The turn is written into the URL, as in `photo.jpg#rotate=90`, and so reaches every manifest.
Whoever downloads that URL with curate gets the same bytes, and therefore the same hash.
"""

import re
import struct

# The EXIF orientation that turns a picture anticlockwise by so many degrees.
_ORIENTATIONS = {90: 8, 180: 3, 270: 6}
_JPEG_START = b"\xff\xd8"


def with_rotation(url: str, degrees: int) -> str:
    return f"{url}#rotate={degrees}" if degrees in _ORIENTATIONS else url


def turned(data: bytes, fragment: str) -> bytes:
    """The JPEG with the EXIF orientation that its URL's fragment asks for. No pixel changes.

    The segment is packed here, since a library's bytes could change with its version.
    """
    match = re.fullmatch(r"rotate=(90|180|270)", fragment)
    if not match or not data.startswith(_JPEG_START):
        return data
    # A big-endian TIFF header, then a directory with one entry: tag 274, one SHORT.
    entry = struct.pack(">HHIHH", 274, 3, 1, _ORIENTATIONS[int(match[1])], 0)
    exif = b"Exif\0\0MM\0*" + struct.pack(">IH", 8, 1) + entry + bytes(4)
    return _JPEG_START + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + data[2:]
