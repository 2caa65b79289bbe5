"""`browse` over HTTP at the paper's size and at a tenth of it, on repeats of some CelebA faces."""

import itertools
import json
import statistics
import time
from contextlib import ExitStack
from functools import partial

import httpx

import curate
from benchmarks.common import arguments, scratch, table
from benchmarks.replicas import RANKED, replicate, small_corpus
from tests.support.database import sql
from tests.support.marks import mark_for_removal

_LABELLED = 500
_FILTERS = {
    "none": {},
    "kept": {"status": "kept"},
    "rejected": {"status": "rejected"},
    "a common reason": {"reason": "too small"},
    "a rare reason": {"reason": "excluded"},
    "a label": {"status": "kept", "attribute": "eyeglasses", "value": "yes"},
    "unlabelled": {"status": "kept", "attribute": "eyeglasses", "value": "unknown"},
    "disputed, any attribute": {"value": "disputed"},
    "a rare origin": {"origin": "correction"},
    "a common query": {"query": "query 0"},
    "a rare query": {"query": "rare"},
    "a split": {"split": "test"},
    "four at once": {"split": "test", "query": "query 0", "attribute": "male", "value": "no"},
    "two common, never both": {"status": "rejected", "split": "train"},
    "duplicates": {"view": "duplicates"},
    "likely errors": {"view": "errors", "attribute": "eyeglasses"},
    "marked for removal": {"view": "marked"},
}
_SORTS = (
    {"sort": "added"},
    {"sort": "quality", "descending": True},
    {"rank": RANKED, "descending": True},
)


def add_rarities(workspace):
    """As few at either size, and at the far end."""
    query = "SELECT record_id FROM images WHERE kept_id = id ORDER BY id DESC LIMIT 20"
    ids = [record for (record,) in sql(workspace, query)]
    curate.exclude_faces(workspace, ids[:5])
    curate.label(workspace, ids[5:10], "old", True)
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
    for name, text in ("common", "photos"), ("rare", "17.jpg.11"):
        times = milliseconds(clients, partial(search, text), repeats, other)
        yield line(f"Search for a {name} word", times)
    yield line("Page and a screen of 40 pictures", milliseconds(clients, whole_page, repeats))
    yield line("Page after an edit", milliseconds(clients, page, repeats, lambda c: label(c, 20)))
    yield line("Label 500 faces", milliseconds(clients, lambda c: label(c, _LABELLED), 5))
    yield line("All the counts", milliseconds(clients, counts, repeats))


def main():
    options = arguments(__doc__, "celeba", images=68_382, repeats=9)
    with scratch() as folder, ExitStack() as stack:
        small, clients, starts, sizes = small_corpus(options.celeba, folder), [], [], []
        stack.enter_context(curate.browse(small))  # So that no import is timed.
        for images in options.images // 10, options.images:
            workspace = replicate(small, folder / str(images), images)
            add_rarities(workspace)
            sizes.append(f"{sql(workspace, 'SELECT count(*) FROM images')[0][0]:,} images, ms")
            started = time.perf_counter()
            clients.append(client := Client(stack.enter_context(curate.browse(workspace)).url))
            starts.append(1000 * (time.perf_counter() - started))
            client.post(f"/api/rankings/{RANKED}")
            while client.get(f"/api/rankings/{RANKED}").json()["running"]:
                time.sleep(0.1)
        print(
            "A page's line is for the order with the worst ratio: as added, by quality or by rank."
        )
        measured = itertools.chain(rows(clients, options.repeats), [line("Start-up", starts)])
        table(("Work", *sizes, "Ratio"), measured)


if __name__ == "__main__":
    main()
