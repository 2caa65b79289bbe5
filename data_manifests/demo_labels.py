"""Model-labelled attributes of the demo's faces."""

from data_manifests.files import read_manifest


def demo_labels(subject: int, photo: int) -> dict[str, bool | None]:
    labels: dict[str, bool | None] = {}
    for attribute, entry in read_manifest("demo_labels").items():
        if photos := entry.get("photos", {}).get(str(subject)):
            labels[attribute] = photo in photos
        elif subject in entry["yes"] + entry["no"]:
            labels[attribute] = subject in entry["yes"]
        else:
            labels[attribute] = None
    return labels
