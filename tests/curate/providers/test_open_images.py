import os
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from curate.providers.base import ProviderError
from curate.providers.openimages import SPLITS, OpenImages, tables
from curate.web import large_files, retry
from curate.web.transport import Transport
from tests.support.hosts import Reply, in_turn
from tests.support.open_images import (
    BOY,
    CHILD,
    CHILD_MODEL,
    FACE,
    GIRL,
    GLASSES,
    INFANT,
    MAN,
    SUNGLASSES,
    TODDLER,
    WOMAN,
    Box,
    Photo,
    offer_open_images,
    table_paths,
)

BOXES, LABELS, ALL_LABELS, CREDITS = table_paths("validation")
WHOLE = (0, 0, 1, 1)


@pytest.fixture(autouse=True)
def no_back_off(monkeypatch):
    monkeypatch.setattr(retry, "_FIRST_BACK_OFF", 0)


def candidates(split=SPLITS[0]):
    with closing(Transport("")) as transport:
        return OpenImages(transport).candidates(split, lambda *_: None)


def cached():
    return sorted(Path(os.environ["CURATE_OPENIMAGES_CACHE"]).iterdir())


def cut(route, share=0.5):
    """The connection breaks after this share of what was asked for."""

    def serve(request):
        reply = route(request)
        headers = [*reply.headers, ("Content-Length", len(reply.body))]
        part = reply.body[: max(2000, int(share * len(reply.body)))]
        return Reply(iter([part]), reply.status, headers)

    return serve


@pytest.mark.parametrize("split", SPLITS)
def test_only_a_lone_real_adult_face_of_some_size_is_a_candidate(host, split):
    wanted = [
        Photo(),
        Photo(boxes=(Box(group=-1, depiction=-1),), rotation=""),
        Photo(labels={BOY: 0, CHILD: 0}),
    ]
    unwanted = [
        Photo(boxes=()),
        Photo(boxes=(Box(), Box(FACE, 0, 0, 0.02, 0.02))),
        Photo(boxes=(Box(group=1),)),
        Photo(boxes=(Box(depiction=1),)),
        Photo(boxes=(Box(FACE, 0.5, 0.5, 0.55, 0.57),)),
        Photo(boxes=(Box(), Box(BOY, *WHOLE)), labels={BOY: 0}),
        Photo(boxes=(Box(), Box(GIRL, 0, 0, 0.1, 0.1, group=1))),
        *(Photo(labels={label: 1}) for label in (GIRL, CHILD, TODDLER, INFANT, CHILD_MODEL)),
        Photo(title="Marble bust of Hadrian"),
        Photo(title="My toddler"),
        Photo(licence="https://example.org/all-rights-reserved"),
    ]
    for photo in wanted + unwanted:
        photo.split = split.name
    offer_open_images(host, wanted + unwanted)
    assert {each.url for each in candidates(split)} == {host.url + photo.path for photo in wanted}


@pytest.mark.parametrize(
    ("boxes", "marks"),
    [
        ([Box(GLASSES, 0.3, 0.38, 0.7, 0.48), Box(WOMAN, *WHOLE)], ("eyeglasses", "female")),
        ([Box(SUNGLASSES, 0.3, 0.38, 0.7, 0.48)], ("eyeglasses",)),
        ([Box(GLASSES, 0.3, 0.15, 0.7, 0.27)], ()),  # On top of the head.
        ([Box(GLASSES, 0.3, 0.85, 0.7, 0.95)], ()),  # On the table.
        ([Box(MAN, 0.1, 0.22, 0.9, 1)], ("male",)),
        ([Box(MAN, 0.6, 0, 1, 1), Box(WOMAN, 0.1, 0.1, 0.8, 1)], ("female",)),
        ([Box(MAN, *WHOLE), Box(WOMAN, *WHOLE)], ()),
        ([Box(MAN, *WHOLE, group=1)], ()),
    ],
)
def test_a_box_marks_only_the_face_that_it_belongs_to(host, boxes, marks):
    offer_open_images(host, [Photo(boxes=(Box(), *boxes))])
    assert [each.marks for each in candidates()] == [marks]


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text(' ,"\n\rxé山', max_size=12), min_size=1, max_size=6), st.integers(20, 400))
def test_any_credit_survives_wherever_the_stream_is_cut(host, monkeypatch, authors, chunk):
    monkeypatch.setattr(large_files, "_CHUNK_BYTES", chunk)
    monkeypatch.setattr(tables, "_PART_BYTES", 1)
    for path in cached():
        path.unlink()
    # The comma makes every Python's CSV writer quote the field.
    photos = offer_open_images(host, [Photo(author=f"{author},") for author in authors])
    assert {each.url: each.author for each in candidates()} == {
        url: photo.author for url, photo in photos.items()
    }


def test_a_badly_encoded_or_broken_credit_costs_no_other_picture(host):
    offer_open_images(host, [Photo(title="Caf#"), Photo(title="a|b"), Photo()])
    table = host.routes[CREDITS](SimpleNamespace(headers={})).body
    host.put(CREDITS, table.replace(b"#", b"\xe9").replace(b"|", b","))
    assert sorted(each.title for each in candidates()) == ["A portrait", "Caf\ufffd"]


def test_a_connection_that_keeps_breaking_is_resumed_where_it_broke(host):
    photos = offer_open_images(host, [Photo() for _ in range(200)])
    host.put(CREDITS, cut(host.routes[CREDITS]))
    assert sorted(each.url for each in candidates()) == sorted(photos)
    starts = [int(request.headers["Range"][6:-1]) for request in host.asked(CREDITS)[1:]]
    assert len(starts) > 3
    assert starts == sorted(set(starts))


@pytest.mark.parametrize("change", ["longer", "shorter", "no ranges"])
def test_a_table_that_cannot_be_resumed_is_read_afresh(host, change):
    photos = offer_open_images(host, [Photo() for _ in range(60)])
    whole = host.routes[BOXES]
    routes = in_turn(cut(whole), lambda _: Reply(status=503))
    host.put(BOXES, lambda request: routes(request)(request))
    with pytest.raises(ProviderError, match="goes on from here"):
        candidates()
    if change != "no ranges":
        count = 90 if change == "longer" else 10
        photos = offer_open_images(host, [Photo(id=f"{n:016x}") for n in range(count)])
    else:
        host.put(BOXES, whole(SimpleNamespace(headers={})))
    assert sorted(each.url for each in candidates()) == sorted(photos)


def test_the_index_is_built_once_for_each_origin_and_again_if_damaged(host, new_host, monkeypatch):
    offer_open_images(host, [Photo()])
    assert candidates() == candidates()
    assert len(host.requests) == 4
    assert [path.suffix for path in cached() if path.suffix != ".lock"] == [".parquet"]
    cached()[-1].write_bytes(b"")
    assert len(candidates()) == 1

    mirror = new_host()
    monkeypatch.setenv("CURATE_OPENIMAGES_URL", mirror.url)
    offer_open_images(mirror, [Photo(), Photo()])
    del mirror.routes[LABELS], mirror.routes[ALL_LABELS]
    assert len(candidates()) == 2


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(b"<html>Sign in</html>", "login page"), (b"", "no column"), (Reply(status=404), "HTTP 404")],
)
def test_what_is_no_table_is_explained_and_not_cached(host, reply, cause):
    host.put(BOXES, reply)
    with pytest.raises(ProviderError, match=cause):
        candidates()
    offer_open_images(host, [Photo()])
    assert len(candidates()) == 1
