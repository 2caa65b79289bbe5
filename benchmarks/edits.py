"""The ways in which a photo changes as it travels the web."""

import io

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from periocular.alignment import eye_distance
from periocular.finders import DEFAULT_FINDER, finder_named
from periocular.image import Picture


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


def stretched(image, random, least=1.2, most=1.5):
    """One side or the other made longer or shorter, as when a portrait is squashed to a square."""
    size = list(image.size)
    side, factor = random.integers(2), random.uniform(least, most) ** random.choice([-1, 1])
    size[side] = round(size[side] * factor)
    return image.resize(size, Image.Resampling.LANCZOS)


def _captioned(image, random):
    image = image.convert("RGB")
    draw, (width, height) = ImageDraw.Draw(image), image.size
    top = height * random.uniform(0.65, 0.88)
    draw.rectangle((0, top, width, top + height * 0.1), fill="black")
    draw.text((width * 0.05, top), "Photo of the day 2026", fill="white", font_size=height * 0.075)
    return image


def _watermarked(image, random):
    """Translucent lettering, large or small, in white or black, above or below the eyes."""
    layer, (width, height) = Image.new("RGBA", image.size), image.size
    place = width * random.uniform(0.03, 0.45), height * random.choice([0.03, 0.68, 0.8, 0.9])
    is_light = np.mean(image.convert("L").crop((*place, width, place[1] + height / 20))) > 170
    colour = (0 if is_light else 255,) * 3 + (int(random.uniform(90, 220)),)
    size = height * random.uniform(0.035, 0.08)
    ImageDraw.Draw(layer).text(place, "(c) stockphoto", fill=colour, font_size=size)
    return Image.alpha_composite(image.convert("RGBA"), layer)


def _screenshot(image, random):
    """The photo at its own size, somewhere on a light or dark page of text."""
    size = (np.array(image.size) * random.uniform(1.25, 2.2, 2)).astype(int)
    page = Image.new("RGB", tuple(size), str(random.choice(["#eee", "#f5f5dc", "#36393f"])))
    for place in random.uniform(0, size, (12, 2)):
        ImageDraw.Draw(page).text(tuple(place), "Share this post", "#888", font_size=size[1] / 40)
    page.paste(image, tuple(random.uniform(0, 0.8 * (size - image.size)).astype(int).tolist()))
    return page


def _toned(image, random):
    """Another gamma, white balance and saturation, as a photo app's filter gives."""
    gammas = random.choice([0.75, 1.3]) * random.uniform(0.92, 1.08, (3, 1))
    curves = (255 * np.linspace(0, 1, 256) ** gammas).round().astype(int)
    toned = image.convert("RGB").point(curves.ravel().tolist())
    return ImageEnhance.Color(toned).enhance(random.uniform(0.6, 1.3))


def _reposted(image, random):
    """Compressed hard, then resized and saved well, so that the file does not show the damage."""
    return scaled(Image.open(io.BytesIO(jpeg(image, 50))), random.uniform(0.7, 0.9))


def _enlarged_again(image, share, quality):
    """Shrunk and compressed, and then enlarged to its old size with the damage in it."""
    small = Image.open(io.BytesIO(jpeg(scaled(image, share), quality)))
    return small.resize(image.size, Image.Resampling.LANCZOS)


def eyes_only(data, random):
    """A close-up of both eyes and brows."""
    eyes = finder_named(DEFAULT_FINDER).find(Picture(data)).eyes
    reach = eye_distance(eyes) * random.uniform((0.95, 0.5, 0.95, 0.3), (1.3, 0.8, 1.3, 0.6))
    box = np.tile(eyes.mean(axis=0), 2) + reach * (-1, -1, 1, 1)
    return jpeg(Image.open(io.BytesIO(data)).crop(tuple(box)))


EDITS = {
    "JPEG quality 30": lambda im, r: jpeg(im, 30),
    "60% of the size": lambda im, r: jpeg(scaled(im, 0.6)),
    "recompressed": lambda im, r: jpeg(im, int(r.integers(25, 50))),
    "resized": lambda im, r: jpeg(scaled(im, r.uniform(0.35, 0.8))),
    "cropped": lambda im, r: jpeg(_cropped(im, r)),
    "bordered": lambda im, r: jpeg(
        ImageOps.expand(im, int(im.width * r.uniform(0.05, 0.2)), "white")
    ),
    "mirrored": lambda im, r: jpeg(ImageOps.mirror(im)),
    "captioned": lambda im, r: jpeg(_captioned(im, r)),
    "watermarked": lambda im, r: jpeg(_watermarked(im, r), int(r.integers(85, 96))),
    "toned": lambda im, r: jpeg(_toned(im, r)),
    "reposted": lambda im, r: jpeg(_reposted(im, r)),
    "tilted": lambda im, r: jpeg(
        im.rotate(r.choice([-1, 1]) * r.uniform(2, 12), Image.Resampling.BICUBIC)
    ),
    "grey": lambda im, r: jpeg(im.convert("L")),
    "brightness": lambda im, r: jpeg(
        ImageEnhance.Brightness(im).enhance(r.choice([0.6, 0.75, 1.25]))
    ),
    "halved, at quality 30, enlarged": lambda im, r: jpeg(_enlarged_again(im, 0.5, 30)),
    "30% of the size, enlarged": lambda im, r: jpeg(_enlarged_again(im, 0.3, 88)),
    "screenshot": lambda im, r: jpeg(_screenshot(im, r), 95),
    "stretched by 1.2 to 1.5": lambda im, r: jpeg(stretched(im, r)),
    "stretched by 1.5 to 2": lambda im, r: jpeg(stretched(im, r, 1.5, 2)),
    "cropped and stretched": lambda im, r: jpeg(stretched(_cropped(im, r), r)),
}
