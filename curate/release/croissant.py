"""Croissant 1.0 metadata for a release."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from curate.common.licences import licence_url
from curate.corpus.splits import SPLITS
from curate.release.formats import manifest_columns

_TERMS = (
    "citeAs column extract field fileProperty fileObject fileSet format includes isLiveDataset "
    "jsonPath key md5 parentField path recordSet references regex repeated replace separator "
    "source subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _TERMS.split()},
}


@dataclass(frozen=True)
class About:
    """What the card and the metadata say of an export as a whole."""

    name: str
    publisher: str
    url: str
    version: str
    private: bool
    selection: tuple[str, ...] = ()
    fingerprint: str = ""


def croissant(
    about: About,
    definitions: Mapping[str, str],
    licences: list[str],
    manifest_hash: str,
    has_images: bool,
) -> bytes:
    table = {"fileObject": {"@id": "manifest.csv"}}
    columns = manifest_columns(list(definitions), private=False)
    fields = [_field(f"faces/{c}", table, {"column": c}, definitions.get(c, c)) for c in columns]
    files: list[dict[str, Any]] = [
        {
            "@type": "cr:FileObject",
            "@id": "manifest.csv",
            "contentUrl": "manifest.csv",
            "encodingFormat": "text/csv",
            "sha256": manifest_hash,
        }
    ]
    record_sets = [{"@type": "cr:RecordSet", "@id": "faces", "field": fields}]
    if has_images:
        files.append(
            {
                "@type": "cr:FileSet",
                "@id": "jpegs",
                "encodingFormat": "image/jpeg",
                # The aligned faces, in one folder or many. Eye crops' folders have longer names.
                "includes": [
                    f"{split}/{name}.jpg" for split in SPLITS for name in ("?" * 16, "?/*", "??/*")
                ],
            }
        )
        jpegs = {"fileSet": {"@id": "jpegs"}}
        picture = _field("images/image", jpegs, {"fileProperty": "content"}, "The picture")
        path = _field("images/file", jpegs, {"fileProperty": "fullpath"}, "Its `file` in faces")
        image_fields = [path, picture | {"dataType": "sc:ImageObject"}]
        record_sets.append({"@type": "cr:RecordSet", "@id": "images", "field": image_fields})
    document = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": about.name,
        "description": "Faces labelled yes, no or unknown for attributes of the eye region.",
        "license": [_terms(licence) for licence in sorted(licences)],
        "url": about.url,
        "creator": {"@type": "sc:Organization", "name": about.publisher},
        "datePublished": date.today().isoformat(),
        "version": about.version,
        "identifier": about.fingerprint,
        "citeAs": f"@misc{{corpus, title={{{about.name}}}, year={{{date.today().year}}}}}",
        "keywords": ["periocular", "face attributes"],
        "rai:dataPreprocessingProtocol": "Filtered by landmark quality, and deduplicated.",
        "rai:dataAnnotationProtocol": "Reviewers outrank tables, which outrank search keywords.",
        "rai:personalSensitiveInformation": "Faces, with labels of how they were perceived.",
        "rai:dataLimitations": "Not for identifying anyone. A copyright licence is not consent.",
        "distribution": [entry | {"name": entry["@id"]} for entry in files],
        "recordSet": [entry | {"name": entry["@id"]} for entry in record_sets],
    }
    return json.dumps(document, indent=1).encode()


def _terms(licence: str) -> str | dict[str, str]:
    """Croissant takes a URL, or a CreativeWork where there is none."""
    return licence_url(licence) or {"@type": "sc:CreativeWork", "name": licence}


def _field(name: str, file: dict, extract: dict, description: str) -> dict[str, Any]:
    return {
        "@type": "cr:Field",
        "@id": name,
        "name": name,
        "description": description,
        "dataType": "sc:Text",
        "source": file | {"extract": extract},
    }
