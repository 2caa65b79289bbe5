import pytest
from hypothesis import given
from hypothesis import strategies as st

from curate.common.licences import allows_derivatives, licence_url, open_licence


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("https://creativecommons.org/licenses/by/2.0/", "CC-BY-2.0"),
        ("http://www.creativecommons.org/licenses/by-nc-sa/3.0/de/deed.en", "CC-BY-NC-SA-3.0-DE"),
        ("https://creativecommons.org/licenses/by-sa/4.0/legalcode", "CC-BY-SA-4.0"),
        ("https://creativecommons.org/licenses/by-nd-nc/1.0/", "CC-BY-NC-ND-1.0"),
        ("http://creativecommons.org/publicdomain/zero/1.0/deed.en", "CC0-1.0"),
        ("https://creativecommons.org/publicdomain/mark/1.0/", "CC-PDM-1.0"),
        ("Creative Commons Attribution-ShareAlike 4.0 International", "CC-BY-SA-4.0"),
        ("Attribution-NonCommercial-NoDerivs License", "CC-BY-NC-ND"),
        ("CC BY 3.0 Unported", "CC-BY-3.0"),
        ("cc0 1.0", "CC0-1.0"),
        ("Attribution", "Attribution"),
        ("OGL 3", "OGL-UK-3.0"),
        ("GODL-India", "GODL-India"),
        ("FAL", "FAL"),
        ("PDM-owner", "CC-PDM-1.0"),
        ("No restrictions", None),
        ("All rights reserved", None),
        ("https://example.org/licenses/by/2.0/", None),
        ("", None),
    ],
)
def test_names_and_addresses_get_one_spelling(written, name):
    assert open_licence(written) == name
    assert allows_derivatives(written) == bool(name and "-ND" not in name)
    if url := licence_url(written):
        assert open_licence(url) == name


@given(
    st.sampled_from(["by", "by-sa", "by-nd", "by-nc", "by-nc-sa", "by-nc-nd"]),
    st.sampled_from(["1.0", "2.0", "2.5", "3.0", "4.0"]),
    st.sampled_from(["", "de/", "igo/", "scotland/"]),
)
def test_an_address_survives_the_round_trip(terms, version, port):
    url = f"https://creativecommons.org/licenses/{terms}/{version}/{port}"
    assert licence_url(open_licence(url)) == url
