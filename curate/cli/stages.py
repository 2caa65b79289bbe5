"""The commands as `--help` lists them: by the stage of the work."""

from typing import Any

from typer.core import TyperGroup

STAGES = {
    "Start": ("demo", "status"),
    "Build a corpus": ("crawl", "add", "inspect", "list", "filter", "dedup", "remeasure"),
    "Label and decide": (
        *("browse", "rank", "label", "review", "keep", "exclude", "remove", "history", "undo"),
    ),
    "Attribute models": ("train-attributes", "describe", "audit", "models"),
    "Matching": ("train-matcher", "enroll", "gallery", "identify", "verify", "evaluate"),
    "Release and upkeep": ("report", "export", "forget", "check"),
}


class Commands(TyperGroup):
    """Each command with its whole first sentence, wrapped and never cut."""

    def format_commands(self, context: Any, formatter: Any) -> None:
        stages = {"Commands": tuple(self.commands)} if context.parent else STAGES
        width = max(map(len, self.commands))
        for stage, names in stages.items():
            with formatter.section(stage):
                formatter.write_dl(
                    (name.ljust(width), self.commands[name].get_short_help_str(limit=1000))
                    for name in names
                    if name in self.commands
                )
