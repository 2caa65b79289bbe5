"""An annotator's word on a face, without a Label Studio to give it in."""

import secrets

from curate.common.formatting import now
from curate.corpus.decisions import editing, settle
from curate.corpus.targets import find_records

ANNOTATOR = "ada@example.org"


def mark_for_removal(workspace, target):
    """She answers yes on `eyeglasses`, and marks the face for removal."""
    (record,), key = find_records(workspace, target), secrets.token_hex(4)
    with editing(workspace) as db:
        db.reviews.add_screen(key, "gone", "grid", {"eyeglasses": {0: record["image_id"]}})
        db.answers.replace_answers(key, [(0, ANNOTATOR, 1, 2.0, now())])
        db.reviews.replace_removal_marks(key, [(0, ANNOTATOR, now())])
        db.reviews.set_states("gone", [key], [key])
        settle(workspace, [record["image_id"]])
