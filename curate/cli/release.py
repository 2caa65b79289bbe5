"""The command that takes the corpus out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import curate
from curate.cli import filters
from curate.cli.session import Session, command, group
from curate.cli.text import held, say
from curate.common.formatting import count

if TYPE_CHECKING:
    from curate.workflows.export import Exported

app = group()


@command(app, distributed=True)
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
    private: Annotated[
        bool, Option("--private", help="Every kept face, for your own work and not for release.")
    ] = False,
    version: Annotated[
        str, Option("--version", metavar="TEXT", help="The dataset's version.")
    ] = "1.0.0",
    scores: Annotated[
        bool, Option("--scores", help="With --private: add the models' scores, beside the labels.")
    ] = False,
    attribute: filters.Attribute = None,
    value: filters.Value = None,
    origin: filters.Origin = None,
    source: filters.Source = None,
    subject: filters.Subject = None,
    split: filters.Split = None,
    predicted: filters.Predicted = None,
) -> None:
    """Write the faces, eye crops, labels and a manifest."""
    exported = curate.export(
        session.workspace,
        folder,
        name=name,
        publisher=publisher,
        url=url,
        with_ethnicity=with_ethnicity,
        private=private,
        version=version,
        scores=scores,
        attribute=attribute,
        value=value,
        origin=origin,
        source=source,
        subject=subject,
        split=split,
        predicted=predicted,
    )
    session.show(exported, _exported)


def _exported(result: "Exported") -> None:
    say(
        f"Wrote {count(result.faces, 'face')} to {result.folder}, {result.images:,} with a picture."
    )
    for reason, number in result.withheld.items():
        say(f"  {count(number, 'kept face')} gave no picture: {reason}.")
    if result.sensitive_left_out:
        say(f"  Left out, unless you add --with-ethnicity: {', '.join(result.sensitive_left_out)}.")
    for server in result.unreached:
        say(f"Warning: {server} was out of reach. Faces marked there since the last pull are in.")
    held(result.held)
    say(f"Version {result.version}, fingerprint {result.fingerprint}.")
    if result.private:
        say("This export is for your own work. Do not publish it.")
    else:
        say("Before you publish, fill in the last section of its README.md.")
