"""Which image files are read, and why the others are not."""

from PIL import ExifTags, Image

# Not all that Pillow knows: some of its other readers run outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF", "PPM", "JPEG2000")
# Enough of a file's start to tell its format.
HEADER_BYTES = 1024

RAW = "unsupported: a camera raw file; export it as JPEG or TIFF first"
_JPEG_XL = "unsupported: a JPEG XL file; convert it to PNG or JPEG first"
_AVIF = "unsupported: an AVIF file that is damaged, or that the decoder cannot read"
_HEIF = "unsupported: a HEIC file that is damaged, or that the decoder cannot read"
_TIFF = "unsupported: a camera raw file, or a TIFF that is damaged or of an unusual kind"
_JPEG = "unsupported: a JPEG that is 12-bit, has no height in its header, or is damaged"
# Where in a file each format's signature lies, the signatures, and the reason to give.
_SIGNATURES = (
    (0, (b"\xff\xd8\xff",), _JPEG),
    (0, (b"\xff\x0a", b"\0\0\0\x0cJXL "), _JPEG_XL),
    (0, (b"FUJIFILMCCD-RAW", b"IIRO\x08", b"IIRS\x08", b"MMOR\0", b"IIU\0"), RAW),
    (0, (b"II*\0", b"MM\0*"), _TIFF),
    (0, (b"8BPS\0",), "unsupported: a Photoshop file; export it as PNG or JPEG first"),
    (4, (b"ftypcrx ",), RAW),
    (4, (b"ftypavif", b"ftypavis"), _AVIF),
    (4, (b"ftypheic", b"ftypheix", b"ftypmif1", b"ftypmsf1"), _HEIF),
)


def why_unsupported(header: bytes) -> str | None:
    """The reason to give for a file that Pillow could not open, if it is an image at all."""
    return next((why for at, starts, why in _SIGNATURES if header.startswith(starts, at)), None)


def why_unidentified(header: bytes) -> str:
    if not header:
        return "not an image: the file is empty"
    if any(tag in header.lower() for tag in (b"<html", b"<!doctype html")):
        return "not an image: it is an HTML page"
    return why_unsupported(header) or "not an image: its content is of no supported format"


def is_raw(image: Image.Image, header: bytes) -> bool:
    """Most raw files are TIFFs, of which Pillow would read only the preview."""
    if image.format != "TIFF":
        return False
    tags = image.getexif()
    hides_main_image = _is_preview(image) and ExifTags.Base.SubIFDs in tags
    is_canon = header.startswith(b"CR\2", 8)
    return ExifTags.Base.DNGVersion in tags or hides_main_image or is_canon


def count_frames(image: Image.Image) -> int:
    """The pages or animation frames. A phone's JPEG with a depth map or preview is one photo."""
    if image.format == "MPO":
        return 1
    try:
        return getattr(image, "n_frames", 1)
    except Exception:  # Damage after the first frame is no reason to refuse that frame.
        return 1


def _is_preview(image: Image.Image) -> bool:
    return bool(image.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1)
