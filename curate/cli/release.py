"""The command that takes the corpus out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import curate
from curate.cli.session import Session, command, group
from curate.cli.text import say
from curate.common.formatting import count

if TYPE_CHECKING:
    from curate.release.export import Exported

app = group()


@command(app)
def export(
    session: Session,
    folder: Annotated[Path, Argument(help="A new or empty folder.")] = Path("curate-export"),
    name: Annotated[
        str, Option(metavar="TEXT", help="The dataset's name.")
    ] = "periocular-attributes",
    publisher: Annotated[str, Option(metavar="TEXT", help="Who releases it.")] = "Not stated",
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="Where it will be published.")
    ] = None,
    with_ethnicity: Annotated[
        bool, Option("--with-ethnicity", help="Include ethnicity and other sensitive labels.")
    ] = False,
) -> None:
    """Write a dataset release and its manifest."""
    exported = curate.export(
        session.workspace,
        folder,
        name=name,
        publisher=publisher,
        url=url,
        with_ethnicity=with_ethnicity,
    )
    session.show(exported, _exported)


def _exported(result: "Exported") -> None:
    say(
        f"Wrote {count(result.faces, 'face')} to {result.folder}, {result.images:,} with a picture."
    )
    for reason, number in result.withheld.items():
        say(f"  No picture for {number:,}: {reason}.")
    say("Before you publish, fill in the last section of its README.md.")
