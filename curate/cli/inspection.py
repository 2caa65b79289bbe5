"""The command that inspects a dataset."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import curate
from curate.cli.corpus import AdultsOption, ByFolderOption, ColumnOption, LabelsOption, NamesOption
from curate.cli.corpus_views import reading_warnings
from curate.cli.session import Session, command, group
from curate.cli.text import say
from curate.common.formatting import count

if TYPE_CHECKING:
    from curate.inspection.results import Inspection

app = group()


@command(app, distributed=True)
def inspect(
    session: Session,
    paths: Annotated[
        list[str] | None, Argument(help="A dataset, as `add` takes it. Default: the workspace.")
    ] = None,
    labels: LabelsOption = None,
    column: ColumnOption = None,
    names: NamesOption = None,
    by_folder: ByFolderOption = None,
    adults: AdultsOption = False,
    output: Annotated[
        Path | None,
        Option(metavar="DIR", help="For the page and tables. Default: ./curate-inspection."),
    ] = None,
) -> None:
    """Find leaks, wrong labels and imbalance in a dataset, and change nothing."""
    try:
        found = curate.inspect(
            session.workspace,
            paths or (),
            labels=labels or (),
            column=column or (),
            names=names,
            by_folder=by_folder,
            adults=adults,
            output=output,
        )
    except KeyboardInterrupt:
        say("Interrupted. Nothing was changed.", sys.stderr)
        raise Exit(130) from None
    session.show(found, _verdict)
    reading_warnings(found)


def _verdict(found: "Inspection") -> None:
    splits = ", ".join(f"{size:,} {split}" for split, size in found.splits.items())
    origin = f": {splits}, by the {found.splits_from}" if splits else ""
    say(f"Inspected {count(found.sources, 'file')}{origin}.")
    for topic, (_, finding) in found.verdict().items():
        say(f"  {topic + ':':<21}{finding}")
    for why in dict.fromkeys(found.unchecked.values()):
        names = ", ".join(name for name, own in found.unchecked.items() if own == why)
        say(f"Labels not checked, as {why}: {names}.")
    say(f"Open {found.page}. The tables beside it list every finding.")
