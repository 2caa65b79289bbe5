"""The ways in which a publisher says no to text and data mining."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from urllib.parse import unquote, urlsplit

_REFUSALS = {"noai", "noimageai", "noml", "noindex", "noimageindex", "none"}
# Before a colon, these are directives with a value, not the name of a robot.
_VALUED = {"max-image-preview", "max-snippet", "max-video-preview", "unavailable_after"}

TdmRules = list[tuple[str, bool]]


def robots_tag_refusal(lines: Iterable[str], robot: str) -> str | None:
    """The directive, if any, by which X-Robots-Tag header lines refuse this robot."""
    for line in lines:
        addressed = True
        for part in line.lower().split(","):
            prefix, colon, rest = (text.strip() for text in part.partition(":"))
            if colon and prefix not in _VALUED and re.fullmatch(r"[a-z*][\w.*-]*", prefix):
                addressed, part = prefix in (robot, f"periocular-{robot}", "*"), rest
            if addressed and (found := _REFUSALS.intersection(part.split())):
                return min(found)
    return None


def under_one_name(robots_txt: str, robot: str) -> str:
    """The file with both names in our User-Agent made one, so that their groups are merged."""
    return re.sub(rf"(?i)(user-agent\s*:\s*)periocular-(?={robot})", r"\1", robots_txt)


def parse_tdm_rules(body: bytes) -> TdmRules:
    """The rules of a /.well-known/tdmrep.json. A malformed file sets no rule."""
    with suppress(ValueError, TypeError, RecursionError):
        return [
            (rule["location"], str(rule.get("tdm-reservation")) == "1")
            for rule in json.loads(body)
            if isinstance(rule, dict) and isinstance(rule.get("location"), str)
        ]
    return []


def is_reserved(rules: TdmRules, url: str) -> bool:
    """The first rule that matches decides, unlike in robots.txt."""
    parts = urlsplit(url)
    path = unquote(parts.path + (f"?{parts.query}" if parts.query else ""))
    for location, reserved in rules:
        pattern = re.sub(r"([?\[])", r"[\1]", unquote(location))
        if fnmatchcase(path, pattern[:-1] if pattern.endswith("$") else f"{pattern}*"):
            return reserved
    return False


def forbids_mining(xmp: bytes) -> bool:
    """Whether the IPTC Data Mining field holds any of its prohibitions."""
    return b"DataMining" in xmp and b"DMI-PROHIBITED" in xmp
