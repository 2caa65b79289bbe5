"""Faces that an earlier release kept, on their way to annotators."""

import curate
from tests.support.database import sql
from tests.support.looks import looking


def test_they_are_screened_before_a_push(corpus):
    sql(corpus, "UPDATE images SET look = NULL")
    with looking({2: "young", 3: "artwork"}):
        pushed = curate.push(corpus, "old")
    assert pushed.held == 2
    asked = "SELECT DISTINCT status FROM tiles JOIN sources USING (image_id)"
    assert sql(corpus, asked) == [("kept",)]
    assert sum(batch.faces for batch in pushed) == 28
