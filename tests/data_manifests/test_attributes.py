import pytest

from data_manifests.attributes import Attribute, Catalogue
from data_manifests.errors import CurateError


def test_each_of_the_15_has_what_crawl_and_review_need():
    catalogue = Catalogue()
    assert len(catalogue) == 15
    for name, attribute in catalogue.items():
        assert attribute.contrast_queries, name
        assert all(catalogue.claims_of(query)[name] for query in attribute.queries)
        assert catalogue.claims_of(name.replace("_", " "))[name]
        assert (attribute.region == "brows") == name.endswith("eyebrows")
    assert {name for name, a in catalogue.items() if a.sensitive} == {
        "black",
        "white",
        "indian",
        "asian",
    }


@pytest.mark.parametrize(
    "query", ["black and white photo", "old town", "thick eyebrows cat", "portrait"]
)
def test_naming_an_attribute_is_not_meaning_it(query):
    assert not any(Catalogue().claims_of(query).values())


def test_a_typo_gets_a_suggestion():
    with pytest.raises(CurateError, match="Did you mean thick_eyebrows"):
        Catalogue().resolve("thick eyebrow")


def test_exclusion_goes_both_ways_and_skips_the_disabled():
    catalogue = Catalogue(
        {"unibrow": Attribute(definition="One.", excludes=("thin_eyebrows",))}, ["thick_eyebrows"]
    )
    assert catalogue.excluded_by("thin_eyebrows") == {"unibrow"}
