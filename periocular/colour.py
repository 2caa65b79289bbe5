"""Bringing a picture's colours to sRGB, from an ICC profile or from the codes of video.

Phones and screens mark HDR by two codes of ITU-T H.273: the primaries, and the transfer curve.
"""

import io
import re
from collections.abc import Callable
from functools import lru_cache, partial, reduce

import cv2
import numpy as np
import pillow_heif
from PIL import Image

Conversion = Callable[[Image.Image], Image.Image]

_SRGB, _LINEAR, _PQ, _HLG = 1, 8, 16, 18
# By code, the x and y of red, green and blue: sRGB, BT.2020 and Display P3. White is D65.
_PRIMARIES = {
    _SRGB: ((0.64, 0.33), (0.3, 0.6), (0.15, 0.06)),
    9: ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046)),
    12: ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)),
}
_WHITE = (0.3127, 0.329)
# ITU-R BT.2408 puts a white shirt at this many cd/m², and HLG's peak at 1000.
_WHITE_NITS, _HLG_NITS = 203, 1000
# Above this share of white, HDR's highlights are squeezed into what is left.
_KNEE = 0.8
# So many rows are converted at once, to bound the memory.
_STRIP = 64
# Pillow does not pass on the codes of these formats.
_CODES = {
    "AVIF": re.compile(rb"colrnclx\0(.)\0(.)", re.DOTALL),
    "PNG": re.compile(rb"\0\0\0\x04cICP(.)(.)", re.DOTALL),
}
_CODES_IN_PROFILE = re.compile(rb"cicp\0\0\0\0(.)([\x10\x12])", re.DOTALL)


def to_srgb(image: Image.Image, data: bytes = b"") -> Conversion | None:
    """What converts this image, in mode L, RGB or CMYK. None if its colours are sRGB's already.

    `data` is its file. As in a browser, a profile that cannot be used counts for none.
    """
    profile = image.info.get("icc_profile")
    profile = profile if isinstance(profile, bytes) else b""
    primaries, curve = _codes(image, data, profile)
    if profile and curve not in (_PQ, _HLG):
        return _by_profile(profile, colour_mode(image))
    primaries = primaries if primaries in _PRIMARIES else _SRGB
    if primaries == _SRGB and curve not in (_LINEAR, _PQ, _HLG):
        return None
    is_deep = image.format == "HEIF" and image.info.get("bit_depth", 8) > 8
    return partial(_by_codes, data if is_deep else b"", primaries, curve)


def colour_mode(image: Image.Image) -> str:
    return "CMYK" if image.mode == "CMYK" else Image.getmodebase(image.mode).replace("P", "RGB")


def _codes(image: Image.Image, data: bytes, profile: bytes) -> tuple[int, int]:
    if codes := image.info.get("nclx_profile"):
        return codes["color_primaries"], codes["transfer_characteristics"]
    pattern = _CODES.get(image.format or "")
    found = (pattern and pattern.search(data, 0, 100_000)) or _CODES_IN_PROFILE.search(profile)
    return (ord(found[1]), ord(found[2])) if found else (_SRGB, _SRGB)


@lru_cache(maxsize=16)
def _by_profile(profile: bytes, mode: str) -> Conversion | None:
    from PIL import ImageCms

    try:
        srgb = ImageCms.createProfile("sRGB")
        # With its cache of one pixel, a transform could not be shared by threads.
        flags = ImageCms.Flags.NOCACHE
        transform = ImageCms.buildTransform(io.BytesIO(profile), srgb, mode, "RGB", flags=flags)
    except (ImageCms.PyCMSError, OSError):
        return None
    # Most profiles are some maker's copy of sRGB, and would change nothing but the rounding.
    colours = np.random.default_rng(0).integers(256, size=(32, 32, 3), dtype=np.uint8)
    sample = Image.fromarray(colours).convert(mode)
    change = np.asarray(transform.apply(sample), int) - np.asarray(sample.convert("RGB"))
    return transform.apply if mode == "CMYK" or np.abs(change).mean() > 0.5 else None


def _by_codes(data: bytes, primaries: int, curve: int, image: Image.Image) -> Image.Image:
    """`data` is a HEIF file of over 8 bits, if any. Cut to 8, its HDR would get a green cast."""
    deep = pillow_heif.open_heif(io.BytesIO(data), convert_hdr_to_8bit=False) if data else None
    if deep and deep.size == image.size and deep.mode.startswith("RGB"):
        signal = np.asarray(deep)[..., :3]
    else:
        signal = np.asarray(image.convert("RGB"))
    to_light = _light(np.linspace(0, 1, np.iinfo(signal.dtype).max + 1), curve).astype(np.float32)
    to_xyz, steps = _to_xyz(primaries), np.linspace(0, 1, 65536)
    to_signal = np.where(steps <= 0.0031308, 12.92 * steps, 1.055 * steps ** (1 / 2.4) - 0.055)
    to_signal = (255 * to_signal).round().astype(np.uint8)
    result = np.empty(signal.shape, np.uint8)
    for top in range(0, len(signal), _STRIP):
        own = to_light[signal[top : top + _STRIP]]
        light = cv2.transform(own, np.linalg.solve(_to_xyz(_SRGB), to_xyz))
        if curve == _HLG:
            light *= cv2.transform(own, to_xyz[1:2])[..., None] ** 0.2 * (_HLG_NITS / _WHITE_NITS)
        if curve in (_PQ, _HLG):
            # All three channels are scaled alike, so that bright skin keeps its hue.
            peak = reduce(np.maximum, cv2.split(light)).clip(_KNEE)
            over = (peak - _KNEE) / (1 - _KNEE)
            light *= ((_KNEE + (1 - _KNEE) * over / (1 + over)) / peak)[..., None]
        result[top : top + _STRIP] = to_signal[(light.clip(0, 1) * 65535).astype(np.uint16)]
    return Image.fromarray(result)


def _light(signal: np.ndarray, curve: int) -> np.ndarray:
    """Linear light, by ITU-R BT.2100 or sRGB. White is 1, but for HLG, which gives the scene's."""
    if curve == _PQ:
        root = signal ** (1 / 78.84375)
        share = (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (16384 / 2610)
        return share * 10_000 / _WHITE_NITS
    if curve == _HLG:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(signal <= 0.5, signal**2 / 3, bright)
    if curve == _LINEAR:
        return signal
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def _to_xyz(primaries: int) -> np.ndarray:
    x, y = np.array([*_PRIMARIES[primaries], _WHITE]).T
    xyz = np.array([x, y, 1 - x - y]) / y
    return xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3])
