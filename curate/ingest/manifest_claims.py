"""The claims that a manifest's row makes. Its labels keep their origins and their stamps."""

from collections import defaultdict
from functools import cached_property
from itertools import product

from curate.db import Database
from curate.tables.manifests import (
    ORIGIN_COLUMNS,
    SIGNS,
    WITHDRAWN,
    WITHDRAWN_SIGN,
    Listing,
    stamp_in,
    stamp_witness,
)

# What each origin and witness says.
Claims = dict[tuple[str, str], dict[str, bool | None]]


class ManifestClaims:
    """`witness` stands for the manifest itself, and vouches for the labels that have no stamp."""

    def __init__(self, db: Database, witness: str) -> None:
        self._db, self._witness = db, witness

    @cached_property
    def _own_stamps(self) -> set[str]:
        return self._db.releases.own_stamps()

    def of(self, source_id: str, known: dict[str, bool], listing: Listing) -> Claims:
        # Our own labels are news only where the face has left the corpus since.
        is_held = listing.id and self._db.releases.is_held(listing.id)
        echoes = self._own_stamps if is_held else set()
        news = {entry for entry in listing.stamps if entry[0] not in echoes}
        claims = self._claims_to_update(source_id, {(stamp, name) for stamp, name, _ in news})
        stamps = defaultdict(list)
        for stamp, name, sign in listing.stamps:
            stamps[name, sign].append(stamp)
            if sign == WITHDRAWN_SIGN and stamp not in echoes:
                claims[WITHDRAWN, stamp_witness(stamp)][name] = None
        for name in {*known, *listing.origins}:
            origin, value = listing.origins.get(name, "table"), known.get(name)
            drawn = " drawn" * (name in listing.drawn)
            # A cell that was edited by hand no longer has the sign that its stamp has.
            if found := stamps.get((name, SIGNS[value])):
                witnesses = [stamp_witness(stamp) + drawn for stamp in found if stamp not in echoes]
            else:
                witnesses = [self._witness if origin == "table" else self._voice + drawn]
            for witness in witnesses:
                claims[origin, witness][name] = value
        return dict(claims)

    @property
    def _voice(self) -> str:
        return f"manifest {self._witness[:6]}"

    def _claims_to_update(self, source_id: str, restated: set[tuple[str, str]]) -> Claims:
        """Labels with no stamp start afresh. The others stay, as any manifest may list this URL."""
        claims: Claims = defaultdict(dict, {("table", self._witness): {}})
        claims |= {k: {} for k in product(ORIGIN_COLUMNS, (self._voice, f"{self._voice} drawn"))}
        for origin, witness, name, value in self._db.releases.claims_on(source_id):
            if stamp := stamp_in(witness):
                said = claims[origin, witness]
                if origin == WITHDRAWN or (stamp, name) not in restated:
                    said[name] = value
        return claims
