"""Image search providers. To add one, subclass `Provider` and list it here."""

from curate.providers.base import Provider
from curate.providers.commons import Commons
from curate.providers.flickr import Flickr
from curate.providers.openverse import Openverse
from curate.providers.searxng import Searxng

PROVIDERS: dict[str, type[Provider]] = {p.name: p for p in (Commons, Openverse, Flickr, Searxng)}
DEFAULT_PROVIDERS = ("commons", "openverse")
