"""Open Images on a loopback host, with the real paths, columns and quirks.

    offer_open_images(host, [Photo(path) for path in folder.glob("*.jpg")])

`CURATE_OPENIMAGES_URL` must then be `host.url`, as the `host` fixture sets it.
"""

import csv
import hashlib
import io
import re
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.hosts import Reply

FACE, EYE, PERSON = "/m/0dzct", "/m/014sv8", "/m/01g317"
GLASSES, SUNGLASSES = "/m/0jyfg", "/m/017ftj"
MAN, WOMAN, BOY, GIRL = "/m/04yx4", "/m/03bt1vf", "/m/01bl7v", "/m/05r655"
CHILD, TODDLER, INFANT, CHILD_MODEL = "/m/0ytgt", "/m/01bgsw", "/m/0jnvp", "/m/0bgmt1"
CC_BY = "https://creativecommons.org/licenses/by/2.0/"

SPLITS = ("validation", "test", "train")
BOX_HEADER = (
    "ImageID,Source,LabelName,Confidence,XMin,XMax,YMin,YMax,"
    "IsOccluded,IsTruncated,IsGroupOf,IsDepiction,IsInside"
)
CLICK_HEADER = ",XClick1X,XClick2X,XClick3X,XClick4X,XClick1Y,XClick2Y,XClick3Y,XClick4Y"
LABEL_HEADER = "ImageID,Source,LabelName,Confidence"
CREDIT_HEADER = (
    "ImageID,Subset,OriginalURL,OriginalLandingURL,License,AuthorProfileURL,Author,Title,"
    "OriginalSize,OriginalMD5,Thumbnail300KURL,Rotation"
)


@dataclass(frozen=True)
class Box:
    """Edges run from 0 to 1. A flag is 1, 0, or -1 for unknown."""

    label: str = FACE
    left: float = 0.25
    top: float = 0.2
    right: float = 0.75
    bottom: float = 0.8
    group: int = 0
    depiction: int = 0


@dataclass
class Photo:
    """`content` is the JPEG's bytes or path. `labels` are of the picture as a whole: 1 or 0.

    `id` and `path`, where the host serves it, are set once it is offered.
    """

    content: bytes | Path = b""
    boxes: tuple[Box, ...] = (Box(),)
    split: str = "validation"
    title: str = "A portrait"
    author: str = "A studio"
    licence: str = CC_BY
    rotation: str = "0.0"
    labels: dict = field(default_factory=dict)
    id: str = ""
    path: str = ""

    def read(self, _=None):
        return self.content.read_bytes() if isinstance(self.content, Path) else self.content

    @property
    def flickr_id(self):
        return int(self.id[:9], 16)


def table_paths(split):
    """Of the boxes, the labels that have boxes, all labels, and the credits."""
    is_train = split == "train"
    return (
        f"/openimages/{'v6/oidv6-' if is_train else 'v5/'}{split}-annotations-bbox.csv",
        f"/openimages/v5/{split}-annotations-human-imagelabels-boxable.csv",
        f"/openimages/v7/oidv7-{split.removesuffix('idation')}-annotations-human-imagelabels.csv",
        f"/openimages/2018_04/{split}/{split}-images-{'boxable-' * is_train}with-rotation.csv",
    )


def image_id(number):
    return hashlib.sha256(str(number).encode()).hexdigest()[:16]


def offer_open_images(host, photos):
    """Have the host serve these photos and their tables. Returns them by their URLs."""
    photos = list(photos)
    for number, photo in enumerate(photos):
        photo.id = photo.id or image_id(number)
        photo.path = f"/{photo.split}/{photo.id}.jpg"
        host.put(photo.path, photo.read)
    for split in SPLITS:
        own = [photo for photo in photos if photo.split == split]
        for path, table in zip(table_paths(split), tables(split, own), strict=True):
            host.put(path, ranged(table))
    return {host.url + photo.path: photo for photo in photos}


def tables(split, photos):
    """The boxes and labels, which are sorted by id, and the credits, which are not."""
    in_order, is_train = sorted(photos, key=lambda photo: photo.id), split == "train"
    boxes = (
        (photo.id, "xclick", box.label, 1, box.left, box.right, box.top, box.bottom)
        + (-1, 0, box.group, box.depiction, 0)
        + (-1,) * 8 * is_train
        for photo in in_order
        for box in (Box(PERSON, 0, 0, 1, 1), *photo.boxes)
    )
    labels = [
        (photo.id, "verification", *label)
        for photo in in_order
        for label in ({box.label: 1 for box in photo.boxes} | photo.labels).items()
    ]
    unboxed = CHILD, TODDLER, INFANT, CHILD_MODEL
    return (
        _csv(BOX_HEADER + CLICK_HEADER * is_train, boxes),
        _csv(LABEL_HEADER, (row for row in labels if row[2] not in unboxed)),
        _csv(LABEL_HEADER, labels),
        _csv(CREDIT_HEADER, map(_credit, photos)),
    )


def ranged(body):
    """A route that answers `Range` as Google's storage does, which does not list `If-Range`."""
    etag = f'"{hashlib.md5(body).hexdigest()}"'

    def serve(request):
        asked = re.fullmatch(r"bytes=(\d+)-", request.headers.get("Range", ""))
        if not asked:
            return Reply(body, headers=[("ETag", etag)])
        start = int(asked[1])
        if start >= len(body):
            return Reply(status=416, headers=[("Content-Range", f"bytes */{len(body)}")])
        span = f"bytes {start}-{len(body) - 1}/{len(body)}"
        return Reply(body[start:], 206, [("ETag", etag), ("Content-Range", span)])

    return serve


def _credit(photo):
    stem = f"https://farm3.staticflickr.com/5310/{photo.flickr_id}_51085e157c"
    return (
        *(photo.id, photo.split, f"{stem}_o.jpg"),
        f"https://www.flickr.com/photos/studio/{photo.flickr_id}",
        *(photo.licence, "https://www.flickr.com/people/studio/", photo.author, photo.title),
        *(4405052, "AAAAAAAAAAAAAAAAAAAAAA==", f"{stem}_z.jpg", photo.rotation),
    )


def _csv(header, rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header.split(","), *rows])
    return text.getvalue().encode()
