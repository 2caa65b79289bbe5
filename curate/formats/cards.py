"""The card of a Hugging Face dataset, which names the classes that its tables only number."""

import re
from pathlib import Path

import yaml

from curate import archives
from data_manifests.errors import CurateError

_FRONT_MATTER = re.compile(r"\A---\s*\n(.*?)\n---", re.DOTALL)
_MOST_BYTES = 2_000_000


def card_classes(table: Path) -> dict[str, dict[str, str]]:
    """By column, each number's name, from the README.md beside the table or up to two above it."""
    cards = (folder / "README.md" for folder in table.parents[:3])
    if not (card := next(filter(archives.is_file, cards), None)):
        return {}
    with archives.open_file(card) as file:
        front = _FRONT_MATTER.match(file.read(_MOST_BYTES).decode("utf-8-sig", "replace"))
    if not front or "class_label" not in front[1]:
        return {}
    classes: dict[str, dict[str, str]] = {}
    try:
        # This loader keeps every value as text, so the class `no` does not become False.
        infos = yaml.load(front[1], yaml.BaseLoader)["dataset_info"]
        for info in infos if isinstance(infos, list) else [infos]:
            for feature in (f for f in info["features"] if isinstance(f.get("dtype"), dict)):
                if names := feature["dtype"].get("class_label", {}).get("names"):
                    pairs = names.items() if isinstance(names, dict) else enumerate(names)
                    own = {"-1": ""} | {str(number): name.strip() for number, name in pairs}
                    if classes.setdefault(feature["name"], own) != own:
                        raise ValueError(feature["name"])
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise CurateError(
            f"It is unclear which classes {card} gives the numbers in {table}. Mend its "
            "`dataset_info`, or write the classes' names in the table and move the card away."
        ) from error
    return classes
