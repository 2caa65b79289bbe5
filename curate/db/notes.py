"""Small named JSON values, such as the summary of the last training."""

import json
from typing import Any

from curate.db.connection import Queries


class Notes(Queries):
    def get(self, name: str) -> Any:
        return json.loads(
            self._db.value("SELECT value FROM notes WHERE name = ?", (name,)) or "null"
        )

    def set(self, name: str, value: Any) -> None:
        self._db.write("REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))
