"""`browse` over HTTP on FairFace's training photos, and on the first tenth of them."""

import itertools
import json
import statistics
import time
from contextlib import ExitStack
from functools import partial

import httpx

import curate
from benchmarks.common import arguments, scratch, table
from benchmarks.labelled import copy_of
from benchmarks.scale import built
from tests.support.database import sql
from tests.support.marks import mark_for_removal

_LABELLED, _RANKED = 500, "male"
_FILTERS = {
    "none": {},
    "kept": {"status": "kept"},
    "rejected": {"status": "rejected"},
    "a common reason": {"reason": "blurred"},
    "a rare reason": {"reason": "excluded"},
    "a label": {"status": "kept", "attribute": "old", "value": "yes"},
    "unlabelled": {"status": "kept", "attribute": "old", "value": "unknown"},
    "disputed, any attribute": {"value": "disputed"},
    "a rare origin": {"origin": "correction"},
    "a common query": {"query": "query 0"},
    "a rare query": {"query": "rare"},
    "a split": {"split": "test"},
    "four at once": {"split": "test", "query": "query 0", "attribute": "male", "value": "no"},
    "two common, never both": {"status": "rejected", "split": "train"},
    "duplicates": {"view": "duplicates"},
    "likely errors": {"view": "errors", "attribute": "old"},
    "marked for removal": {"view": "marked"},
}
_SORTS = (
    {"sort": "added"},
    {"sort": "quality", "descending": True},
    {"rank": _RANKED, "descending": True},
)


def add_rarities(workspace):
    """As few at either size, and at the far end."""
    query = "SELECT record_id FROM images WHERE kept_id = id ORDER BY id DESC LIMIT 20"
    ids = [record for (record,) in sql(workspace, query)]
    curate.exclude_faces(workspace, ids[:5])
    curate.label(workspace, ids[5:10], "old", True)
    sql(workspace, "UPDATE sightings SET query = 'query ' || (200 / (1 + number * 37 % 200) - 1)")
    sql(workspace, "UPDATE sightings SET query = 'rare' WHERE id = ?", *zip(ids[10:15]))
    for record in ids[15:]:
        mark_for_removal(workspace, record)


class Client:
    def __init__(self, url):
        address = httpx.URL(url)
        self._http = httpx.Client(
            base_url=address.copy_with(query=None),
            params=address.params,
            trust_env=False,
            timeout=600,
        )

    def get(self, path, **parameters):
        return self._http.get(path, params=parameters).raise_for_status()

    def post(self, path, **body):
        return self._http.post(path, json=body).raise_for_status()


def milliseconds(clients, work, repeats, before=lambda client: None):
    """The median for each size. They take turns, so that a busy moment slows both."""
    times = [[] for _ in clients]
    for _, (client, own) in itertools.product(range(repeats), zip(clients, times, strict=True)):
        before(client)
        started = time.perf_counter()
        work(client)
        own.append(1000 * (time.perf_counter() - started))
    return [statistics.median(own) for own in times]


def line(name, times):
    return name, f"{times[0]:.1f}", f"{times[1]:.1f}", f"{times[1] / times[0]:.2f}"


def rows(clients, repeats):
    for name, filters in _FILTERS.items():
        by_sort = [
            milliseconds(clients, lambda c, p=filters | sort: c.get("/api/page", **p), repeats)
            for sort in _SORTS
        ]
        yield line(f"Page: {name}", max(by_sort, key=lambda times: times[1] / times[0]))
    for client in clients:
        client.ids = client.get("/api/ids", status="kept").json()
        client.turn = itertools.count()
    yield line(
        "Page: near the end",
        milliseconds(
            clients,
            lambda c: c.get("/api/page", after=json.dumps([len(c.ids)] * 2)),
            repeats,
        ),
    )

    def label(client, count):
        start = next(client.turn)
        ids = client.ids[start :: len(client.ids) // (count + 1)][:count]
        client.post("/api/label", ids=ids, attribute="old", value=start % 2 == 0, seen=True)

    def whole_page(client):
        for tile in client.get("/api/page", status="kept").json()["tiles"][:40]:
            client.get(f"/pictures/{tile['id']}/face")

    def page(client):
        client.get("/api/page")

    def search(text, client):
        client.get("/api/page", text=text)

    def counts(client):
        client.get("/api/counts", **_FILTERS["a label"])

    # The server remembers the last search, so another comes before each.
    other = partial(search, "other")
    for name, text in ("common", "photos"), ("rare", "/1717.jpg"):
        times = milliseconds(clients, partial(search, text), repeats, other)
        yield line(f"Search for a {name} word", times)
    yield line("Page and a screen of 40 pictures", milliseconds(clients, whole_page, repeats))
    yield line("Page after an edit", milliseconds(clients, page, repeats, lambda c: label(c, 20)))
    yield line("Label 500 faces", milliseconds(clients, lambda c: label(c, _LABELLED), 5))
    yield line("All the counts", milliseconds(clients, counts, repeats))


def main():
    options = arguments(__doc__, "fairface_train", "work", repeats=9)
    with scratch() as folder, ExitStack() as stack:
        clients, starts, sizes = [], [], []
        sources = [built(options.fairface_train, options.work, share)[0] for share in (10, 1)]
        stack.enter_context(curate.browse(sources[0]))  # So that no import is timed.
        for source in sources:
            workspace = copy_of(source, folder / source.root.name)
            add_rarities(workspace)
            sizes.append(f"{sql(workspace, 'SELECT count(*) FROM images')[0][0]:,} images, ms")
            started = time.perf_counter()
            clients.append(client := Client(stack.enter_context(curate.browse(workspace)).url))
            starts.append(1000 * (time.perf_counter() - started))
            client.post(f"/api/rankings/{_RANKED}")
            while client.get(f"/api/rankings/{_RANKED}").json()["running"]:
                time.sleep(0.1)
        print(
            "A page's line is for the order with the worst ratio: as added, by quality or by rank."
        )
        measured = itertools.chain(rows(clients, options.repeats), [line("Start-up", starts)])
        table(("Work", *sizes, "Ratio"), measured)


if __name__ == "__main__":
    main()
