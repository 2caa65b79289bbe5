import pytest

from data_manifests.attributes import Catalogue, portrait_queries
from data_manifests.minors import speaks_of_a_child

CHILDREN = """
Little girl, 7 years old | toddler_smile.jpg | age 12 | Aged twelve | 5th birthday | kindergarten
teen | boy | GIRL | LittleBoyAtHome | littleboy | cutekids | kidsportrait | babygirl | boy01.jpg
Anna, 7 years | seven-year-old | 17yo | 9 y/o | 18 months old | 1.5 years old | First birthday
Little%20boy.jpg | U-15 final | 3rd grade | highschool | Julia Child with a child | A boy's hat
Kleines Mädchen | 7-jährige | petit garçon | Léa, 8 ans | niña | criança | bambino | meisje
Портрет девочки | 可爱的小女孩 | 太郎5歳の誕生日 | 어린이 | เด็กชาย | बच्चा | الطفل | ﬁlle
Tom at 6 months | Tom at six weeks | Tom, 6 months | Emma, 7 | Emma,_7.jpg | Zoë Lee, 12, at home
Emma, 7 and Tom, 19 | With Emma, 7.
"""
OTHERS = """
Julia Child | JuliaChild.jpg | Nicole Kidman | boyfriend | GirlFriend | 47 years old | Cowboy
kidney | infantry | canteen | Springsteen | Susan Boyle | Rothschild | Babylon | a kind man
twenty-five years old | 18 years old | age 35 | 21st birthday | twenty-first birthday | page 12
107 years old | 25.5 years old | 10 years ago | for 10 years | IMG_0007.jpg | dilated pupil
junge Frau | 47歳 | Nina Simone | Harvard Law School | nineteen years old | image 3 | Lady
Emma, 27 | Emma, 18 | Emma (2) | Emma 7 | Portrait, 7 | Berlin, 7 May 2019 | Berlin, 7. Mai 2019
Berlin, 7.5.2019 | Paris, 2012 | Friday, 13 | Tom at 6 pm | Apollo 11 | Ann, 3 of 12 | Rome, 10:30
Ann at 7 months pregnant | 6 months in Spain | NASA, 3 | Oslo, 1,200 runners | Ann, 07 | May 7, 2019
"""


def cases(text):
    return [case for line in text.strip().splitlines() for case in line.split(" | ")]


@pytest.mark.parametrize("text", cases(CHILDREN))
def test_a_child_is_noticed(text):
    assert speaks_of_a_child(text)


@pytest.mark.parametrize("text", ["", *cases(OTHERS)])
def test_lookalike_words_and_adult_ages_pass(text):
    assert speaks_of_a_child(text) is None


def test_it_gives_the_words():
    assert speaks_of_a_child("Tom, 7 Years Old, at home") == "7 years old"
    assert speaks_of_a_child("my_toddlers_smile.jpg") == "toddlers"


def test_no_packaged_query_asks_for_a_child():
    queries = [q for a in Catalogue().values() for q in (*a.queries, *a.contrast_queries)]
    assert [query for query in queries + portrait_queries() if speaks_of_a_child(query)] == []
