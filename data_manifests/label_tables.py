"""How public label tables name their columns and values."""

from pydantic import BaseModel

from data_manifests.files import read_manifest


class Ages(BaseModel):
    adult_from: int
    young_until: int
    old_from: int
    age_heading: str
    birth_heading: str
    taken_heading: str
    date_heading: str
    other_headings: set[str]
    units: dict[str, list[str]]
    years: list[str]
    tens: list[str]
    ones: list[str]
    unknown: set[str]
    groups: dict[str, tuple[float, float]]


class CelebaColumns(BaseModel):
    signature: set[str]
    renamed: dict[str, str]
    opposites: dict[str, str]


class TableMappings(BaseModel):
    captions: list[str]
    tags: list[str]
    unused: list[str]
    aliases: dict[str, list[str]]
    categories: dict[str, dict[str, list[str]]]
    ages: Ages
    celeba: CelebaColumns


def table_mappings() -> TableMappings:
    return TableMappings(**read_manifest("label_tables"))
