"""Image bytes to upright sRGB pixels, decoded no larger than the job needs."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError
from PIL.ImageFile import ImageFile
from pillow_heif import register_heif_opener

from data_manifests.errors import CurateError
from periocular import formats
from periocular.colour import to_srgb
from periocular.pixels import array_of, brightest, image_of_array, plain_jpeg, upright_rgb

register_heif_opener()

MAX_PIXELS = 80_000_000
MAX_FILE_BYTES = 300_000_000

# Decoding at this size serves both detection and, for most portraits, the landmarks.
_FIRST_DECODE_PIXELS = 350_000
# A network's input is enlarged this much before a JPEG is decoded again, which costs as much as
# running all the networks.
_NETWORK_ZOOM = 2
_OVER_THE_LIMIT = f"over the limit of {MAX_PIXELS // 10**6} million pixels"


class UnreadableImageError(CurateError):
    """The bytes are no image that we can use. The message is a short reason."""


def read_file(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise UnreadableImageError("missing: there is no such file")
        check_file_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise UnreadableImageError(f"unreadable: {error.strerror}") from error


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UnreadableImageError(
            f"too large: {size / 1e6:.0f} MB, over the limit of {MAX_FILE_BYTES / 1e6:.0f}"
        )


def starts_as_image(path: Path) -> bool:
    """Whether the file holds an image, even one of a format that is refused with a reason."""
    header = b""
    try:
        with path.open("rb") as file, _decoding(header):
            header = file.read(formats.HEADER_BYTES)
            _open(file)
    except (OSError, UnreadableImageError):
        return formats.why_unsupported(header) is not None
    return True


def is_recoloured(path: Path) -> bool:
    """Whether reading the file converts its colours. Its pixels are not decoded."""
    try:
        with path.open("rb") as file, _decoding(b""):
            header = file.read(100_000)
            return to_srgb(_open(file), header) is not None
    except (OSError, UnreadableImageError):
        return False


class _Decode:
    """A picture's pixels at 1 / `reduction` of its size, and smaller ones made as needed."""

    def __init__(self, pixels: np.ndarray, reduction: int) -> None:
        self.reduction = reduction
        # Each is half the size of the one before: in RGB, and in grey.
        self.halves = [pixels]
        self.pyramid: list[np.ndarray] = []

    def level_for(self, matrix: np.ndarray) -> int:
        """How often to halve the pixels, so that this similarity shrinks them only a little."""
        return max(0, math.ceil(math.log2(0.6 / (_scale_of(matrix) * self.reduction))))

    def to_full(self, halvings: int = 0) -> np.ndarray:
        shrink = 1 / (self.reduction * 2**halvings)
        return _unscale(shrink, shrink)


class Picture:
    """An upright image. Coordinates are those of the full-size pixels' centres.

    Attributes
    ----------
    frames
        How many pages or animation frames the file has. Only the first is read.
    quantisation
        A JPEG's mean quantisation step, and 1 for other formats.
    """

    def __init__(self, data: bytes, *, raw_preview: bool = False) -> None:
        """A camera raw file is refused, unless `raw_preview` asks for the preview inside it."""
        self._data = data
        with _decoding(data):
            image = _open(io.BytesIO(data))
            is_raw = formats.is_raw(image, data)
        if is_raw and not raw_preview:
            raise UnreadableImageError(formats.RAW)
        width, height = _checked_size(image)
        self.format: str = {"MPO": "JPEG"}.get(str(image.format), str(image.format))
        first = self._decode(math.sqrt(_FIRST_DECODE_PIXELS / (width * height)), image)
        self._decodes = {first.reduction: first}
        with _decoding(data):
            self.frames = formats.count_frames(image)

    @classmethod
    def from_pixels(cls, pixels: Image.Image | np.ndarray) -> "Picture":
        """A picture of a PIL image or a NumPy array, which is left unchanged.

        An array is (height, width) for grey, or has 3 (RGB) or 4 (RGBA) channels last. It holds
        integers of up to 16 bits, or floats from 0 to 1. OpenCV's BGR must be reversed first.
        """
        if isinstance(pixels, np.ndarray):
            pixels = image_of_array(pixels)
        elif not isinstance(pixels, Image.Image):
            raise CurateError(f"Give a PIL image or a NumPy array, not a {type(pixels).__name__}.")
        _checked_size(pixels)
        picture = cls.__new__(cls)
        picture.format, picture.frames, picture.quantisation, picture.xmp = "pixels", 1, 1.0, b""
        if getattr(pixels, "tile", None) and not getattr(pixels, "fp", None):
            raise UnreadableImageError(
                "unreadable: its file was closed before its pixels were read"
            )
        with _decoding(b""):
            upright = upright_rgb(pixels.copy())
        picture._data, picture._decodes = b"", {1: _Decode(array_of(upright), 1)}
        picture.width, picture.height = upright.size
        return picture

    def holds(self, point: np.ndarray) -> bool:
        return bool(0 <= point[0] < self.width and 0 <= point[1] < self.height)

    def warp(self, matrix: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """Apply a (2, 3) similarity without aliasing. `size` is (width, height)."""
        decode = self._decode_for(matrix)
        return warp(decode.halves[0], matrix @ decode.to_full(), size)

    def sketch(self, matrix: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """Like `warp`, but grey, a little rougher and several times as fast."""
        decode = self._decode_for(matrix)
        level, pyramid = decode.level_for(matrix), decode.pyramid
        while len(pyramid) <= level:
            pyramid.append(cv2.pyrDown(pyramid[-1]) if pyramid else grey(decode.halves[0]))
        matrix = matrix @ decode.to_full() @ np.diag([2**level, 2**level, 1])
        return cv2.warpAffine(pyramid[level], matrix, size, borderMode=cv2.BORDER_REPLICATE)

    def view(self, matrix: np.ndarray, size: tuple[int, int], black: bool = False) -> np.ndarray:
        """Like `warp`, but a little rougher and several times as fast: for a network's input.

        With `black`, what lies outside the picture is black, where otherwise edges are repeated.
        """
        decode = self._decode_for(matrix, _NETWORK_ZOOM)
        level, halves = decode.level_for(matrix), decode.halves
        while len(halves) <= level and min(halves[-1].shape[:2]) > 1:
            halves.append(_halved(halves[-1]))
        level = min(level, len(halves) - 1)
        border = cv2.BORDER_CONSTANT if black else cv2.BORDER_REPLICATE
        matrix = matrix @ decode.to_full(level)
        return cv2.warpAffine(halves[level], matrix, size, borderMode=border)

    def _decode_for(self, matrix: np.ndarray, most_zoom: float = 1.1) -> _Decode:
        """The scale alone chooses it, so that a crop does not depend on those made before it."""
        reduction = max(self._decodes)
        while reduction > 1 and _scale_of(matrix) * reduction > most_zoom:
            reduction //= 2
        if reduction not in self._decodes:
            self._decodes[reduction] = self._decode(1 / reduction)
        return self._decodes[reduction]

    def _decode(self, scale: float, image: ImageFile | None = None) -> _Decode:
        """Decode at `scale` or larger. Only a JPEG can be decoded smaller than it is."""
        with _decoding(self._data):
            image = image or _open(io.BytesIO(self._data))
            width, height = image.size
            draft = image.draft(None, (max(int(width * scale), 1), max(int(height * scale), 1)))
            reduction = round(width / draft[1][2]) if draft else 1
            pixels = plain_jpeg(image, self._data, reduced=reduction > 1)
            has_deep_colour = any("RGB;16" in str(tile.args) for tile in image.tile)
            if pixels is None:
                image.load()
            self.xmp = bytes(image.info.get("xmp") or b"")
            self.quantisation = float(np.mean(getattr(image, "quantization", {}).get(0, 1)))
            on_its_side = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
            if pixels is None:
                pixels = array_of(upright_rgb(image, self._data))
            if has_deep_colour and brightest(pixels) < 64 and (deep := _deep_colour(self._data)):
                convert = to_srgb(image, self._data)
                pixels = np.asarray(convert(deep) if convert else deep)
        full_size = (height, width) if on_its_side else (width, height)
        self.width, self.height = pixels.shape[1::-1] if reduction == 1 else full_size
        return _Decode(pixels, reduction)


def warp(pixels: np.ndarray, matrix: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Like `cv2.warpAffine`, but what shrinks is averaged first, and edges are repeated."""
    scale = _scale_of(matrix)
    if scale < 0.8:
        corners = np.array([[0, 0, 1], [size[0], 0, 1], [0, size[1], 1], [*size, 1]])
        source = corners @ cv2.invertAffineTransform(matrix).T
        last = np.array(pixels.shape[1::-1]) - 1
        left, top = np.clip(source.min(axis=0) - 2, 0, last).astype(int)
        right, bottom = np.clip(source.max(axis=0) + 2, 0, last).astype(int) + 1
        shrunk = [max(1, round(side * scale)) for side in (right - left, bottom - top)]
        pixels = cv2.resize(pixels[top:bottom, left:right], shrunk, interpolation=cv2.INTER_AREA)
        to_source = _unscale(pixels.shape[1] / (right - left), pixels.shape[0] / (bottom - top))
        to_source[:2, 2] += left, top
        matrix = matrix @ to_source
    smooth = cv2.INTER_CUBIC if scale > 1.2 else cv2.INTER_LINEAR
    return cv2.warpAffine(pixels, matrix, size, flags=smooth, borderMode=cv2.BORDER_REPLICATE)


def grey(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def _halved(pixels: np.ndarray) -> np.ndarray:
    height, width = (side // 2 for side in pixels.shape[:2])
    even = pixels[: 2 * height, : 2 * width]
    return cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA)


def _unscale(x_scale: float, y_scale: float) -> np.ndarray:
    """From a resized image's pixel centres back to the original's."""
    x, y = 1 / x_scale, 1 / y_scale
    return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def _scale_of(matrix: np.ndarray) -> float:
    return math.hypot(matrix.item(0), matrix.item(1))


def _open(file: BinaryIO) -> ImageFile:
    return Image.open(file, formats=formats.FORMATS)


def _checked_size(image: Image.Image) -> tuple[int, int]:
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise UnreadableImageError(f"too large: {width}x{height} is {_OVER_THE_LIMIT}")
    if not width * height:
        raise UnreadableImageError("not an image: it has no pixels")
    return width, height


def _deep_colour(data: bytes) -> Image.Image | None:
    """Pillow keeps the top 8 of 16 bits of colour, which is too little of a 10-bit sensor's."""
    values = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR)
    return None if values is None else image_of_array(values[..., ::-1])


@contextmanager
def _decoding(data: bytes) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError as error:
        raise UnreadableImageError(f"too large: {_OVER_THE_LIMIT}") from error
    except UnidentifiedImageError as error:
        header = data[: formats.HEADER_BYTES]
        raise UnreadableImageError(formats.why_unidentified(header)) from error
    except MemoryError:
        raise
    except Exception as error:  # Decoders raise many kinds on damaged input.
        raise UnreadableImageError(f"damaged: {error}") from error
