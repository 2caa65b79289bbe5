"""The ways in which a photo changes as it travels the web."""

import io

from PIL import Image, ImageDraw, ImageEnhance, ImageOps


def jpeg(image, quality=88):
    buffer = io.BytesIO()
    image.convert("RGB").save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def scaled(image, share):
    return image.resize([round(side * share) for side in image.size], Image.Resampling.LANCZOS)


def _cropped(image, random):
    left, top, right, bottom = random.uniform(0.03, 0.15, 4)
    width, height = image.size
    return image.crop((left * width, top * height, (1 - right) * width, (1 - bottom) * height))


def _captioned(image, random):
    image = image.convert("RGB")
    draw, (width, height) = ImageDraw.Draw(image), image.size
    top = height * random.uniform(0.65, 0.88)
    draw.rectangle((0, top, width, top + height * 0.1), fill="black")
    draw.text((width * 0.05, top), "Photo of the day 2026", fill="white", font_size=height * 0.075)
    return image


EDITS = {
    "recompressed": lambda im, r: jpeg(im, int(r.integers(25, 50))),
    "resized": lambda im, r: jpeg(scaled(im, r.uniform(0.35, 0.8))),
    "cropped": lambda im, r: jpeg(_cropped(im, r)),
    "bordered": lambda im, r: jpeg(
        ImageOps.expand(im, int(im.width * r.uniform(0.05, 0.2)), "white")
    ),
    "mirrored": lambda im, r: jpeg(ImageOps.mirror(im)),
    "captioned": lambda im, r: jpeg(_captioned(im, r)),
    "tilted": lambda im, r: jpeg(
        im.rotate(r.choice([-1, 1]) * r.uniform(2, 12), Image.Resampling.BICUBIC)
    ),
    "grey": lambda im, r: jpeg(im.convert("L")),
    "brightness": lambda im, r: jpeg(
        ImageEnhance.Brightness(im).enhance(r.choice([0.6, 0.75, 1.25]))
    ),
}
