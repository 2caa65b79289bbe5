"""Drawings of what a yes and a no look like.

Gender and ethnicity have none, since it would be a caricature, and no drawing tells 25 from 35.
"""

from dataclasses import dataclass

_INK, _GREY = "#33261f", "#9b9b9b"


@dataclass(frozen=True)
class _Look:
    """In the drawing's units, in which an eye is 44 wide."""

    brow_thickness: float = 6
    brow_arch: float = 4
    eye_opening: float = 17
    bags: bool = False
    glasses: bool = False
    makeup: bool = False
    wrinkles: bool = False


# For each attribute, a yes and a no.
_LOOKS = {
    "arched_eyebrows": (
        _Look(brow_arch=14, brow_thickness=5),
        _Look(brow_arch=0, brow_thickness=5),
    ),
    "thick_eyebrows": (_Look(brow_thickness=16, eye_opening=15), _Look(eye_opening=15)),
    "thin_eyebrows": (_Look(brow_thickness=2.5), _Look(brow_thickness=11)),
    "narrow_eyes": (_Look(eye_opening=7), _Look(eye_opening=19)),
    "bags_under_eyes": (_Look(bags=True), _Look()),
    "eyeglasses": (_Look(glasses=True), _Look()),
    "eye_makeup": (_Look(makeup=True), _Look()),
    "old": (_Look(eye_opening=13, brow_arch=2, wrinkles=True), _Look()),
}


def drawings(attribute: str) -> dict[str, str]:
    """An SVG document for "yes" and one for "no", or none if the attribute is not drawn."""
    return dict(zip(("yes", "no"), map(_draw, _LOOKS.get(attribute, ())), strict=False))


def _draw(look: _Look) -> str:
    half = _half(look)
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-85 -44 170 70" fill="none" '
        f'stroke-linecap="round">{half}<g transform="scale(-1 1)">{half}</g></svg>'
    )


def _half(look: _Look) -> str:
    """The right half. The origin lies between the eyes, and y points down."""
    # A quadratic curve rises half as far as its control point.
    up, down = -1.2 * look.eye_opening, 0.8 * look.eye_opening
    lid = f"M18 0 Q40 {up} 62 0"
    eye = f"{lid} Q40 {down} 18 0Z"
    base, peak, thick = -17, -17 - 2 * look.brow_arch, look.brow_thickness
    brow = f"M12 {base} Q46 {peak} 70 {base + 1} Q52 {peak - 1.7 * thick} 13 {base - 0.8 * thick}Z"
    parts = [
        look.makeup and '<path d="M17 0 Q38 -32 70 -7 L62 0Z" fill="#8d5a9e"/>',
        look.bags and '<path d="M19 5 Q42 36 63 5 Q41 17 19 5" fill="#aeb0b8"/>',
        look.bags and f'<path d="M22 11 Q42 31 61 11" stroke="{_INK}" stroke-width="1.2"/>',
        look.wrinkles
        and '<path d="M66 -3 L77 -8 M67 1 L79 1 M66 5 L77 11 M22 9 Q42 19 60 10 M26 16 '
        "Q43 24 58 17 M21 -8 Q42 -17 62 -6 M0 -32 Q30 -36 62 -31 M0 -39 Q28 -43 54 -38 "
        'M5 -12 L6 -25" stroke="#6b625c" stroke-width="1.2"/>',
        f'<clipPath id="eye"><path d="{eye}"/></clipPath><path d="{eye}" fill="#fff"/>',
        '<g clip-path="url(#eye)"><circle cx="40" cy="-1" r="9" fill="#777"/>',
        f'<circle cx="40" cy="-1" r="4" fill="#111"/></g><path d="{eye}" stroke="{_INK}" '
        'stroke-width="1.4"/>',
        look.makeup and f'<path d="{lid} L72 -7" stroke="#111" stroke-width="3.6"/>',
        f'<path d="{brow}" fill="{_GREY if look.wrinkles else _INK}"/>',
        look.glasses
        and '<g stroke="#1d3c6e" stroke-width="3.5"><rect x="9" y="-15" width="62" height="35" '
        'rx="12"/><path d="M0 -6 L9 -4 M71 -5 L82 -8"/></g>',
    ]
    return "".join(part for part in parts if part)
