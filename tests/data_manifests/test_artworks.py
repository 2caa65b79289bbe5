import pytest

from data_manifests.artworks import speaks_of_an_artwork
from data_manifests.attributes import Catalogue, portrait_queries

ARTWORKS = """
Marble bust of Hadrian | Bust_of_Nero.jpg | RomanBust | Statue of a woman with a book | statue
Portrait of a Man, oil on canvas | 17th-century portrait paintings of men | painting | oilpainting
Painting by Rembrandt | Porcelain doll | Wax figures at Madame Tussauds | Marmorbüste | Ölgemälde
Buste de Voltaire | Estatua%20de%20Goya.jpg | Бюст Пушкина | 孔子雕像 | AI-generated portraits
Pencil drawing | Busts in the British Museum | Mona Lisa - Google Art Project.jpg
"""
PHOTOGRAPHS = """
Portrait of a painter | Ann painting a wall | Drug bust | Dolly Parton | A dollar | Robust man
Ann in front of a statue | Sculptor with her sculpture | The mayor unveils the bust of Ann Lee
Statue of Liberty selfie | Living statue | Face painting | facepainting | Lunch al fresco
Black and white portrait | Portrait photographs of men | Statuesque | Drawing a crowd | Buster
"""


def cases(text):
    return [case for line in text.strip().splitlines() for case in line.split(" | ")]


@pytest.mark.parametrize("text", cases(ARTWORKS))
def test_an_artwork_is_noticed(text):
    assert speaks_of_an_artwork(text)


@pytest.mark.parametrize("text", ["", *cases(PHOTOGRAPHS)])
def test_lookalike_words_and_people_beside_an_artwork_pass(text):
    assert speaks_of_an_artwork(text) is None


def test_no_packaged_query_asks_for_an_artwork():
    queries = [q for a in Catalogue().values() for q in (*a.queries, *a.contrast_queries)]
    assert not any(map(speaks_of_an_artwork, queries + portrait_queries()))
