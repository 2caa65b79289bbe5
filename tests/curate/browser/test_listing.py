import itertools

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import curate
from curate.browser.listing import Filters, Listing
from curate.corpus.records import ORIGINS, STATUSES, VALUES
from tests.support.database import sql
from tests.support.faces import jpeg, save

FILTERS = [
    {"status": status, "attribute": attribute, "value": value, "origin": origin}
    for status, attribute, value, origin in itertools.product(
        (None, *STATUSES), (None, "eyeglasses"), VALUES, (None, *ORIGINS)
    )
]


def listed(listing, **filters):
    return listing.page(Filters(**filters), most=None)[0]


def assert_agrees_with_sql(listing, workspace, all_filters):
    for filters in all_filters:
        expected = sorted(record.id for record in curate.list_records(workspace, **filters))
        assert sorted(listed(listing, **filters)) == expected, filters


def test_every_filter_lists_what_the_command_line_does(varied):
    others = [{}, {"reason": "too small"}, {"origin": "table"}]
    assert_agrees_with_sql(Listing(varied), varied, FILTERS + others)


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 99)), min_size=1, max_size=5))
def test_the_columns_follow_any_edits(varied, edits):
    listing = Listing(varied)
    for kind, place in edits:
        listing.catch_up()
        records = curate.list_records(varied)
        chosen = records[place % len(records)].id
        try:
            if kind < 3:
                (curate.keep, curate.exclude_faces, curate.remove)[kind](varied, chosen)
            elif kind == 3:
                curate.undo(varied)
            else:
                curate.label(varied, chosen, "eyeglasses", (True, False, None)[place % 3])
        except curate.CurateError:
            continue
        assert_agrees_with_sql(listing, varied, [{}, *FILTERS[place % 9 :: 9]])


def test_the_columns_follow_an_add_an_erasure_and_a_lost_log(varied, tmp_path):
    listing, everything = Listing(varied), [{}, {"value": "yes"}]
    listing.catch_up()
    new = save(tmp_path / "new.jpg", jpeg(20))
    curate.add(varied, new, attribute="old")
    assert_agrees_with_sql(listing, varied, everything)
    curate.erase_marked(varied)
    assert_agrees_with_sql(listing, varied, everything)
    curate.remove(varied, new)
    (first,) = sql(varied, "SELECT min(id) FROM images")
    sql(varied, "UPDATE images SET split = 'test' WHERE id = ?", *[first] * 52_000)
    assert sql(varied, "SELECT count(*) FROM changes WHERE source_row NOTNULL") == [(0,)]
    assert_agrees_with_sql(listing, varied, everything)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize(
    ("sort", "key"),
    [("added", "number"), ("quality", "iif(measures IS NULL, NULL, merit)")],
)
def test_pages_join_up_in_the_order_that_sql_gives(varied, sort, key, descending):
    sql(varied, "UPDATE images SET merit = id % 3")
    expected = sql(
        varied,
        "SELECT sources.id FROM sources LEFT JOIN images ON images.id = image_id "
        f"ORDER BY {key} {'DESC' * descending} NULLS LAST, number",
    )
    listing, filters = Listing(varied), Filters(sort=sort, descending=descending)
    found, after = listing.page(filters, most=4)
    while after:
        ids, after = listing.page(filters, after, 4)
        found += ids
    assert found == [id_ for (id_,) in expected]


def test_no_face_is_skipped_when_earlier_ones_leave_the_list(varied):
    listing, filters = Listing(varied), Filters(status="kept")
    everything = listed(listing, status="kept")
    first, after = listing.page(filters, most=5)
    curate.exclude_faces(varied, first)
    assert listing.page(filters, after)[0] == everything[5:]


def test_a_sensitive_attribute_has_no_errors_and_no_ranking(varied):
    listing = Listing(varied)
    assert len(listed(listing, view="errors", attribute="eyeglasses")) == 1
    assert listed(listing, view="errors", attribute="white") == []
    counts = listing.counts(Filters())
    assert (counts["errors"], counts["views"]["errors"]) == ({"eyeglasses": 1}, 1)
    assert "white" not in listing.rankings.offered()
    with pytest.raises(curate.CurateError, match="cannot be ranked"):
        listed(listing, rank="white")
