"""The four providers' search routes, with the paging, caps and refusals that they document.

Each takes `find`, a function from the query's words to a list of `Hit`.
"""

import math
from dataclasses import dataclass

from tests.support.hosts import Reply
from tests.support.open_images import offer_open_images, table_paths

FLICKR_KEY = "f11c2f11c2f11c2f11c2"


@dataclass
class Hit:
    url: str
    title: str = "A portrait"
    creator: str = "A studio"
    licence: str | None = "by"
    mature: bool = False
    tags: tuple = ()
    description: str = ""


def _page(hits, number, size):
    return hits[(number - 1) * size : number * size]


def openverse(find):
    def search(request):
        page, size = int(request.query.get("page", 1)), int(request.query.get("page_size", 20))
        if size > 20:
            return Reply({"detail": "page_size may not exceed 20 for anonymous requests"}, 401)
        if page * size > 240:
            return Reply({"detail": "pagination depth may not exceed 240"}, 401)
        hits = [
            hit for hit in find(request.query["q"]) if "mature" in request.query or not hit.mature
        ]
        if request.query.get("license_type") == "modification":
            hits = [hit for hit in hits if "nd" not in (hit.licence or "")]
        rows = [
            {
                "url": hit.url,
                "title": hit.title,
                "creator": hit.creator,
                "license": hit.licence,
                "license_version": "4.0",
                "foreign_landing_url": f"{hit.url}.html",
                "mature": hit.mature,
                "tags": [{"name": tag, "accuracy": None} for tag in hit.tags],
                "description": hit.description,
            }
            for hit in _page(hits, page, size)
        ]
        count = min(len(hits), 240)
        return {"result_count": count, "page_count": math.ceil(count / size), "results": rows}

    return "/v1/images/", search


def commons(find):
    def search(request):
        if "bot" not in request.headers["User-Agent"]:
            return Reply(b"Please set a user-agent", 403)
        offset, size = int(request.query.get("gsroffset", 0)), int(request.query["gsrlimit"])
        if offset >= 10_000:
            return {"error": {"code": "cirrussearch-offset-too-large", "info": "Too deep"}}
        hits = find(request.query["gsrsearch"].removeprefix("filetype:bitmap "))
        pages = []
        for index, hit in enumerate(hits[offset : offset + size]):
            name = f"CC {hit.licence.upper()} 4.0" if hit.licence else "Copyrighted"
            metadata = {"LicenseShortName": name, "Artist": f'<a href="/u">{hit.creator}</a>'}
            metadata |= {"Categories": "|".join(hit.tags), "ImageDescription": hit.description}
            wanted = request.query["iiextmetadatafilter"].split("|")
            info = {
                "url": f"{hit.url}.original",
                "thumburl": hit.url,
                "descriptionurl": f"{hit.url}.html",
                "extmetadata": {
                    key: {"value": value} for key, value in metadata.items() if key in wanted
                },
            }
            pages.append({"title": f"File:{hit.title}", "index": offset + index + 1})
            if index < 50:
                pages[-1]["imageinfo"] = [info]
        answer = {"batchcomplete": True} | ({"query": {"pages": pages[::-1]}} if pages else {})
        if offset + size < len(hits):
            answer["continue"] = {"gsroffset": offset + size, "continue": "gsroffset||"}
        return answer

    return "/w/api.php", search


def flickr(find):
    def search(request):
        if (key := request.query.get("api_key")) != FLICKR_KEY:
            return {"stat": "fail", "code": 100, "message": f"Invalid API Key ({key})"}
        page, size = int(request.query["page"]), int(request.query["per_page"])
        ids = {"by": "11", "by-nd": "13", None: "0"}
        wanted = request.query["license"].split(",")
        hits = [hit for hit in find(request.query["text"]) if ids[hit.licence] in wanted]
        hits = [hit for hit in hits if request.query.get("safe_search") != "1" or not hit.mature]
        extras = request.query["extras"].split(",")
        photos = [
            {"id": n, "owner": "1@N01", "title": hit.title, "ownername": hit.creator}
            | {"license": ids[hit.licence], "url_c": hit.url}
            | ({"tags": " ".join(hit.tags)} if "tags" in extras else {})
            | ({"description": {"_content": hit.description}} if "description" in extras else {})
            for n, hit in enumerate(_page(hits, min(page, 4000 // size), size))
        ]
        return {
            "stat": "ok",
            "photos": {"pages": str(math.ceil(len(hits) / size)), "photo": photos},
        }

    return "/services/rest/", search


def searxng(find):
    def search(request):
        hits = [
            h
            for h in find(request.query["q"])
            if request.query.get("safesearch") == "2" and not h.mature
        ]
        rows = [
            {"img_src": hit.url, "url": f"{hit.url}.html", "title": hit.title}
            | {"content": " ".join([*hit.tags, hit.description])}
            for hit in _page(hits, int(request.query["pageno"]), 30)
        ]
        return {"results": rows, "unresponsive_engines": []}

    return "/search", search


ROUTES = {"openverse": openverse, "commons": commons, "flickr": flickr, "searxng": searxng}


def offer(host, hits, names=tuple(ROUTES)):
    """Have the host answer as these providers. `hits` is a list, or a function of the query.

    Unless it already serves Open Images, it serves an empty one.
    """
    if table_paths("validation")[0] not in host.routes:
        offer_open_images(host, [])
    find = hits if callable(hits) else lambda _: hits
    host.routes.update(ROUTES[name](find) for name in names)
