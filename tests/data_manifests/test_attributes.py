import pytest

from data_manifests.attributes import Attribute, Catalogue
from data_manifests.errors import CurateError


def test_each_of_the_15_has_what_crawl_and_review_need():
    catalogue = Catalogue()
    assert len(catalogue) == 15
    for name, attribute in catalogue.items():
        assert attribute.contrast_queries, name
        assert all(catalogue.claims_of(query)[name] for query in attribute.queries)
        assert catalogue.claims_of(catalogue.suggested_query(name))[name]
        assert (attribute.region == "brows") == name.endswith("eyebrows")
    assert {name for name, a in catalogue.items() if a.sensitive} == {
        "black",
        "white",
        "indian",
        "asian",
    }


@pytest.mark.parametrize(
    "query", ["black and white photo", "old town", "thick eyebrows cat", "portrait", "glass", "bag"]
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


@pytest.mark.parametrize("word", ["black", "White", "old", "young", "indian", "asian", "senior"])
@pytest.mark.parametrize(
    "form", ["{}", "{} photo", "{} portrait", "{} face", "woman wearing {}", "{} photo of a man"]
)
def test_a_word_with_other_meanings_labels_nothing(word, form):
    assert Catalogue().claims_of(form.format(word)) == {}


@pytest.mark.parametrize("query", ["male", "older", "twenties", "thirties photo", "east asian"])
def test_nor_does_the_bare_core_of_a_packaged_query(query):
    assert Catalogue().claims_of(query) == {}


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("old man", "old"),
        ("black woman portrait", "black"),
        ("portraits of old people", "old"),
        ("glasses", "eyeglasses"),
        ("eyeglasses", "eyeglasses"),
        ("thick eyebrows", "thick_eyebrows"),
        ("Thick Eyebrow", "thick_eyebrows"),
        ("bag under eye", "bags_under_eyes"),
        ("woman", "female"),
    ],
)
def test_a_trait_of_a_person_labels(query, name):
    assert Catalogue().claims_of(query)[name] is True


def test_queries_are_suggested_for_the_users_own_attributes():
    custom = {
        "white_eyebrows": Attribute(definition="."),
        "freckles": Attribute(definition=".", queries=("freckled girl", "freckled woman")),
        "baby_face": Attribute(definition="."),
    }
    catalogue = Catalogue(custom, ["old"])
    assert catalogue.claims_of(catalogue.suggested_query("white_eyebrows")) == {
        "white_eyebrows": True
    }
    assert catalogue.suggested_query("freckles") == "freckled woman"
    assert catalogue.suggested_query("baby_face") is None
    assert catalogue.suggested_query("old") is None
