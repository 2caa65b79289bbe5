"""How public label tables name their columns and values."""

from functools import cache

from pydantic import BaseModel

from data_manifests.files import read_manifest


class Ages(BaseModel):
    adult_from: int
    young_until: int
    old_from: int
    doubtful_heading: str
    flag_heading: str
    date_heading: str
    range_as_date: str
    other_headings: set[str]
    units: list[tuple[str, float]]
    years: list[str]
    tens: list[str]
    ones: list[str]
    unknown: set[str]
    groups: dict[str, tuple[float, float]]


class PublishedSet(BaseModel):
    """`codes` are its yes and no. `opposites` are attributes that it treats as a choice of two."""

    signature: set[str]
    columns: list[str] = []
    opposites: dict[str, str] = {}
    codes: tuple[str, str] | None = None
    form_encoded: set[str] = set()


class TableMappings(BaseModel):
    unused: list[str]
    yes: list[str]
    no: list[str]
    totals: str
    aliases: dict[str, list[str]]
    patterns: dict[str, str]
    splits: dict[str, list[str]]
    categories: dict[str, dict[str, list[str]]]
    ages: Ages
    published: dict[str, PublishedSet]


@cache
def table_mappings() -> TableMappings:
    return TableMappings(**read_manifest("label_tables"))
