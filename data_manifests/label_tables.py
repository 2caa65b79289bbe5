"""How public label tables name the attributes."""

from pydantic import BaseModel

from data_manifests.files import read_manifest


class AgeLimits(BaseModel):
    adult_from: int
    young_until: int
    old_from: int


class CelebaColumns(BaseModel):
    signature: set[str]
    renamed: dict[str, str]
    opposites: dict[str, str]


class TableMappings(BaseModel):
    categories: dict[str, dict[str, list[str]]]
    ages: AgeLimits
    celeba: CelebaColumns


def table_mappings() -> TableMappings:
    return TableMappings(**read_manifest("label_tables"))
