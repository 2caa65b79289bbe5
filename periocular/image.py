"""Image bytes to upright RGB pixels, decoded no larger than the job needs."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError
from pillow_heif import register_heif_opener

from data_manifests.errors import CurateError

register_heif_opener()

MAX_PIXELS = 80_000_000
MAX_FILE_BYTES = 300_000_000
# Not all that Pillow knows: some of its other readers run outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF", "PPM", "JPEG2000")

# Decoding at this size serves both detection and, for most portraits, the landmarks.
_FIRST_DECODE_PIXELS = 350_000
_OVER_THE_LIMIT = f"over the limit of {MAX_PIXELS // 10**6} million pixels"
_JPEG_START = b"\xff\xd8\xff"
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class UnreadableImageError(CurateError):
    """The bytes are no image that we can use. The message is a short reason."""


def read_file(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise UnreadableImageError("missing: there is no such file")
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise UnreadableImageError(
                f"too large: {size / 1e6:.0f} MB, over the limit of {MAX_FILE_BYTES / 1e6:.0f}"
            )
        return path.read_bytes()
    except OSError as error:
        raise UnreadableImageError(f"unreadable: {error.strerror}") from error


def starts_as_image(path: Path) -> bool:
    try:
        with path.open("rb") as file, _decoding(b""):
            _open(file)
    except (OSError, UnreadableImageError):
        return False
    return True


class Picture:
    """An upright image. Coordinates are those of the full-size pixels' centres."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        with _decoding(data):
            image = _open(io.BytesIO(data))
        width, height = image.size
        if width * height > MAX_PIXELS:
            raise UnreadableImageError(f"too large: {width}x{height} is {_OVER_THE_LIMIT}")
        self.format: str = {"MPO": "JPEG"}.get(str(image.format), str(image.format))
        self._decode(math.sqrt(_FIRST_DECODE_PIXELS / (width * height)))

    def warp(self, matrix: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """Apply a (2, 3) similarity without aliasing. `size` is (width, height)."""
        self._ensure(_scale_of(matrix))
        to_full = _unscale(1 / self._reduction, 1 / self._reduction)
        return warp(self._pixels, matrix @ to_full, size)

    def sketch(self, matrix: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """Like `warp`, but grey, a little rougher and several times as fast."""
        scale = _scale_of(matrix)
        self._ensure(scale)
        level = max(0, math.ceil(math.log2(0.6 / (scale * self._reduction))))
        while len(self._pyramid) <= level:
            self._pyramid.append(cv2.pyrDown(self._pyramid[-1]))
        to_full = _unscale(1 / self._reduction, 1 / self._reduction)
        matrix = matrix @ to_full @ np.diag([2**level, 2**level, 1])
        return cv2.warpAffine(self._pyramid[level], matrix, size, borderMode=cv2.BORDER_REPLICATE)

    def view(self, matrix: np.ndarray, size: tuple[int, int], black: bool = False) -> np.ndarray:
        """Like `warp`, but a little rougher and several times as fast: for a network's input.

        With `black`, what lies outside the picture is black, where otherwise edges are repeated.
        """
        scale = _scale_of(matrix)
        self._ensure(scale)
        level = max(0, math.ceil(math.log2(0.6 / (scale * self._reduction))))
        while len(self._halves) <= level and min(self._halves[-1].shape[:2]) > 1:
            self._halves.append(_halved(self._halves[-1]))
        level = min(level, len(self._halves) - 1)
        shrink = 1 / (self._reduction * 2**level)
        border = cv2.BORDER_CONSTANT if black else cv2.BORDER_REPLICATE
        matrix = matrix @ _unscale(shrink, shrink)
        return cv2.warpAffine(self._halves[level], matrix, size, borderMode=border)

    def _ensure(self, scale: float) -> None:
        if self._reduction > 1 and scale * self._reduction > 1.1:
            self._decode(scale)

    def _decode(self, scale: float) -> None:
        with _decoding(self._data):
            image = _open(io.BytesIO(self._data))
            width, height = image.size
            draft = image.draft(None, (math.ceil(width * scale), math.ceil(height * scale)))
            self._reduction = round(width / draft[1][2]) if draft else 1
            image.load()
            self.xmp = bytes(image.info.get("xmp") or b"")
            self.quantisation = float(np.mean(getattr(image, "quantization", {}).get(0, 1)))
            turn = _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
            if self._reduction == 1:
                width, height = image.size
            rgb = _to_rgb(image)
            upright = rgb if turn is None else rgb.transpose(turn)
        self.width, self.height = (width, height) if upright.size == rgb.size else (height, width)
        self._pixels = np.asarray(upright)
        self._pyramid = [grey(self._pixels)]
        self._halves = [self._pixels]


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
    return math.hypot(*matrix[0, :2])


def _open(file: BinaryIO) -> Image.Image:
    return Image.open(file, formats=FORMATS)


@contextmanager
def _decoding(data: bytes) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError as error:
        raise UnreadableImageError(f"too large: {_OVER_THE_LIMIT}") from error
    except UnidentifiedImageError as error:
        raise UnreadableImageError(_why_unidentified(data)) from error
    except MemoryError:
        raise
    except Exception as error:  # Decoders raise many kinds on damaged input.
        raise UnreadableImageError(f"damaged: {error}") from error


def _why_unidentified(data: bytes) -> str:
    if not data:
        return "not an image: the file is empty"
    if data.startswith(_JPEG_START):
        return "unsupported: a JPEG that is 12-bit, has no height in its header, or is damaged"
    if any(tag in data[:1024].lower() for tag in (b"<html", b"<!doctype html")):
        return "not an image: it is an HTML page"
    return "not an image: its content is of no supported format"


def _to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # Pillow would clip 16-bit values, not scale them.
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    elif image.mode == "F" and np.asarray(image).max() <= 1:
        image = image.point(lambda value: value * 255)
    elif image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        srgb = ImageCms.createProfile("sRGB")
        image = (
            ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB") or image
        )
    if image.has_transparency_data:
        # What lies under a transparent pixel is invisible, and must not count.
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
