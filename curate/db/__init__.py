"""The corpus database. All SQL is in this package, behind named queries on plain values."""

from pathlib import Path

from curate.db.answers import Answers
from curate.db.bars import Bars
from curate.db.browsing import Browsing
from curate.db.clusters import Clusters
from curate.db.connection import Connection, Row
from curate.db.erasure import Erasing
from curate.db.evidence import Verdicts
from curate.db.features import Features
from curate.db.health import Health
from curate.db.images import Images
from curate.db.labels import Labels
from curate.db.models import Exports, Models
from curate.db.notes import Notes
from curate.db.records import Records
from curate.db.releases import Releases
from curate.db.reviews import Reviews
from curate.db.samples import Samples
from curate.db.scores import Scores
from curate.db.searches import Searches
from curate.db.sightings import Sightings
from curate.db.statements import Statements, Steps
from curate.db.subject_folders import SubjectFolders

__all__ = ["Database", "Row"]


class Database:
    """Safe to share between threads. A write outside `transaction()` is committed at once."""

    def __init__(self, path: Path) -> None:
        connection = Connection(path)
        self.create, self.close = connection.create, connection.close
        self.transaction, self.wipe = connection.transaction, connection.wipe
        self.is_read_only = connection.is_read_only
        self.health = Health(connection)
        self.answers = Answers(connection)
        self.bars = Bars(connection)
        self.browsing = Browsing(connection)
        self.clusters = Clusters(connection)
        self.erasing = Erasing(connection)
        self.exports = Exports(connection)
        self.features = Features(connection)
        self.images = Images(connection)
        self.labels = Labels(connection)
        self.models = Models(connection)
        self.notes = Notes(connection)
        self.records = Records(connection)
        self.releases = Releases(connection)
        self.reviews = Reviews(connection)
        self.samples = Samples(connection)
        self.scores = Scores(connection)
        self.searches = Searches(connection)
        self.sightings = Sightings(connection)
        self.statements = Statements(connection)
        self.steps = Steps(connection)
        self.subject_folders = SubjectFolders(connection)
        self.verdicts = Verdicts(connection)
