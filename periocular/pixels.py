"""Decoded images and arrays of any mode and depth, as upright 8-bit sRGB."""

import cv2
import numpy as np
import simplejpeg
from PIL import ExifTags, Image, ImageOps

from data_manifests.errors import CurateError
from periocular.colour import colour_mode, to_srgb

# Sensors of 10 to 14 bits are saved in 16-bit files, whose headers seldom say so.
_SENSOR_BITS = (8, 10, 12, 14, 16)


def upright_rgb(image: Image.Image, data: bytes = b"") -> Image.Image:
    """Turn the image in place as its EXIF orientation says, and convert it. `data` is its file."""
    convert = to_srgb(image, data)
    image.getexif()
    # With the raw block gone, Pillow does not write it anew, which fails on many cameras' tags.
    for key in "exif", "Raw profile type exif":
        image.info.pop(key, None)
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I") or image.mode == "F":  # Pillow would clip these, not scale them.
        image = Image.fromarray(to_8_bits(np.asarray(image)))
    if convert:
        alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
        mode = colour_mode(image)
        image = convert(image if image.mode == mode else image.convert(mode))
        if alpha:
            image.putalpha(alpha)
    if image.has_transparency_data:
        # What lies under a transparent pixel is invisible, and must not count.
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def plain_jpeg(image: Image.Image, data: bytes, reduced: bool) -> np.ndarray | None:
    """The pixels of an opened JPEG that needs no turning or converting, a quarter sooner.

    Pillow would give the same, from the same library, but only after copying them three times.
    None for any other image, and for a file with the least flaw: Pillow judges those.
    """
    if image.format not in ("JPEG", "MPO") or image.mode == "CMYK" or to_srgb(image, data):
        return None
    if image.getexif().get(ExifTags.Base.Orientation) in range(2, 9):
        return None
    # With no more room than this, a header that Pillow read otherwise cannot pass the size limit.
    room = np.empty((image.height, image.width, 3), np.uint8)
    width, height = image.size if reduced else (0, 0)
    try:
        pixels = simplejpeg.decode_jpeg(data, min_width=width, min_height=height, buffer=room)
    except ValueError:
        return None
    return room if pixels.shape == room.shape else None


def array_of(rgb: Image.Image) -> np.ndarray:
    """`np.asarray`, but faster: Pillow holds four bytes a pixel, and is slow to drop the fourth."""
    padded = np.frombuffer(rgb.tobytes("raw", "RGBX"), np.uint8).reshape(rgb.height, rgb.width, 4)
    return cv2.cvtColor(padded, cv2.COLOR_RGBA2RGB)


def to_8_bits(values: np.ndarray) -> np.ndarray:
    """Scale by the smallest sensor depth that holds the values. Floats may also run from 0 to 1."""
    if values.dtype.kind == "f":
        values = np.nan_to_num(values.astype(np.float32), posinf=0)
        # Resampling overshoots the range a little.
        if values.max() < 2:
            return (values * 255).round().clip(0, 255).astype(np.uint8)
        if values.max() < 300:
            values = values.clip(0, 255)
    whole = np.clip(values, 0, 65535).astype(np.uint16)
    top = brightest(whole)
    bits = next(bits for bits in _SENSOR_BITS if top < 2**bits)
    return np.minimum(whole >> (bits - 8), 255).astype(np.uint8)


def brightest(values: np.ndarray) -> int:
    """The highest level, leaving out a sensor's hot pixels: a few that lie far above the rest."""
    place = values.size * 999 // 1000
    usual = int(np.partition(values, place, axis=None)[place])
    return int(values.max(initial=0, where=values <= min(4 * usual + 3, int(values.max()))))


def image_of_array(array: np.ndarray) -> Image.Image:
    """An image of a (height, width) grey array, or one with 1, 3 (RGB) or 4 (RGBA) channels."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim not in (2, 3) or array.shape[2:] not in ((), (3,), (4,)) or not array.size:
        raise CurateError(
            f"An array of shape {array.shape} is no image. Give (height, width) for grey, "
            "(height, width, 3) for RGB or (height, width, 4) for RGBA."
        )
    if array.dtype.kind not in "uif":
        raise CurateError(f"An image's array must hold integers or floats, not {array.dtype}.")
    if array.dtype == np.uint8:
        return Image.fromarray(array)
    lowest, highest = float(array.min()), float(array.max())
    if not (lowest >= -0.25 and highest <= 65535):
        raise CurateError(
            f"The array's values run from {lowest:g} to {highest:g}. An image's must be from "
            "0 to 1 (floats), or from 0 to at most 65535."
        )
    if array.shape[2:] == (4,):  # Opacity fills its whole range, whatever the sensor's depth.
        return Image.fromarray(np.dstack([to_8_bits(array[..., :3]), to_8_bits(array[..., 3])]))
    return Image.fromarray(to_8_bits(array))
