"""What a manifest's row says of labels. They keep their origins and their stamps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from curate.common.statements import UNSURE, Channel, Statement, Topic, labels_from
from curate.db import Database
from curate.tables.manifests import SIGNS, WITHDRAWN_SIGN, Listing


class ManifestLabels:
    """`voice` stands for the manifest itself, and vouches for the labels that have no stamp."""

    def __init__(self, db: Database, voice: str, attributes: Iterable[str]) -> None:
        self._db, self._voice = db, voice
        self._afresh = labels_from("table", voice, dict.fromkeys(attributes))

    @cached_property
    def _own_stamps(self) -> set[str]:
        return self._db.releases.own_stamps()

    def of(self, known: Mapping[str, bool], listing: Listing) -> Iterator[Statement]:
        """Of those with one slot, the last counts."""
        # Our own labels are news only where the face has left the corpus since.
        is_held = listing.id and self._db.releases.is_held(listing.id)
        echoes = self._own_stamps if is_held else set()
        yield from self._afresh
        stamps = defaultdict(list)
        for stamp, name, sign in sorted(listing.stamps):
            stamps[name, sign].append(stamp)
            if stamp not in echoes:
                # A cell that was edited by hand no longer has its stamp's sign, and replaces it.
                topic = Topic.WITHDRAWAL if sign == WITHDRAWN_SIGN else Topic.LABEL
                yield Statement(topic, None, name, "", stamp, Channel.STAMP)
        for name in sorted({*known, *listing.origins}):
            origin, value = listing.origins.get(name, "table"), known.get(name)
            said = Statement(Topic.LABEL, UNSURE if value is None else value, name, origin)
            said = said._replace(drawn=name in listing.drawn)
            if found := stamps.get((name, SIGNS[value])):
                news = (stamp for stamp in found if stamp not in echoes)
                yield from (said._replace(voice=stamp, channel=Channel.STAMP) for stamp in news)
            else:
                channel = Channel.HERE if origin == "table" else Channel.MANIFEST
                yield said._replace(voice=self._voice, channel=channel)
