"""Real replies of Commons and Flickr, replayed to the clients from a loopback host.

CATALOG is a clone of github.com/WordPress/openverse-catalog, whose tests hold the recordings.
"""

import json
import os
import subprocess
from contextlib import closing

from benchmarks.common import arguments, table
from curate.providers import PROVIDERS
from curate.web.transport import Transport
from tests.support.hosts import Host

_FOLDER = "catalog/tests/dags/providers/provider_api_scripts/resources"
_COMMONS = "wmc_pretty1", "wmc_pretty4", "wmc_pretty_nocontinue"


def recording(clone, name):
    command = "git", "-C", clone, "show", f"HEAD:{_FOLDER}/{name}.json"
    return json.loads(subprocess.check_output(command))


def replies(clone):
    """The provider, path, name, content and number of rows of each reply."""
    for name in _COMMONS:
        reply = recording(clone, f"wikimedia/continuation/{name}")
        # They were recorded in the API's first format, which lists the pages by their ids.
        pages = reply["query"]["pages"] = list(reply["query"]["pages"].values())
        yield "commons", "/w/api.php", name, reply, len(pages)
    name = "flickr_example_pretty"
    reply = recording(clone, f"flickr/{name}")
    yield "flickr", "/services/rest/", name, reply, len(reply["photos"]["photo"])


def main():
    options, rows = arguments(__doc__, "catalog"), []
    with Host() as host, closing(Transport("")) as transport:
        os.environ |= {f"CURATE_{name.upper()}_URL": host.url for name in PROVIDERS}
        os.environ["CURATE_FLICKR_KEY"] = "unused"
        for provider, path, name, reply, count in replies(options.catalog):
            host.put(path, reply)
            results = PROVIDERS[provider](transport).search("anything").results
            licensed = sum(bool(result.licence) for result in results)
            rows.append((provider, name, count, len(results), licensed))
    table(("Provider", "Recording", "Rows", "With a picture", "Openly licensed"), rows)


if __name__ == "__main__":
    main()
