"""Pictures in other colour spaces, with their ICC profiles."""

import struct

import numpy as np
from PIL import Image

# From linear RGB to XYZ under D50, as the ICC's profiles give them.
SRGB = np.array([[0.4361, 0.3851, 0.1431], [0.2225, 0.7169, 0.0606], [0.0139, 0.0971, 0.7141]])
PROPHOTO = np.array([[0.7977, 0.1352, 0.0313], [0.2880, 0.7119, 0.0001], [0, 0, 0.8249]])


def light_of(picture):
    signal = np.asarray(picture) / 255
    return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)


def in_profile(picture, to_xyz, gamma):
    light = (light_of(picture) @ np.linalg.solve(to_xyz, SRGB).T).clip(0, 1)
    return Image.fromarray((light ** (1 / gamma) * 255).round().astype(np.uint8))


def profile(to_xyz, gamma):
    def xyz(values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(v * 65536) for v in values))

    white = xyz([0.9642, 1, 0.8249])
    tags = {b"wtpt": white}
    for channel, column in zip((b"r", b"g", b"b"), to_xyz.T, strict=True):
        tags[channel + b"XYZ"] = xyz(column)
        tags[channel + b"TRC"] = b"curv\0\0\0\0" + struct.pack(">IHH", 1, round(gamma * 256), 0)
    start, table, body = 132 + 12 * len(tags), struct.pack(">I", len(tags)), b""
    for name, data in tags.items():
        table += name + struct.pack(">II", start + len(body), len(data))
        body += data
    header = struct.pack(">I4x4s12s12x4s", start + len(body), b"\2\x10", b"mntrRGB XYZ ", b"acsp")
    return (header.ljust(68, b"\0") + white[8:]).ljust(128, b"\0") + table + body
