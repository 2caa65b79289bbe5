"""What every command shares: its common options and its output."""

import inspect
import json
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from typer import Option

import curate
from curate.cli.failures import explained
from curate.cli.progress import ProgressDisplay
from curate.cli.stages import Commands
from curate.cli.text import say
from data_manifests.errors import CurateError

if TYPE_CHECKING:
    from curate.workspace import Workspace

Result = TypeVar("Result")

WorkspaceOption = Annotated[
    Path | None,
    Option(
        "--workspace",
        "-w",
        metavar="DIR",
        help="Default: CURATE_WORKSPACE, else ./curate-workspace.",
    ),
]
JsonOption = Annotated[bool, Option("--json", help="Print one JSON document.")]
SchedulerOption = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Work on images on this Dask cluster."),
]
YesOption = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]
DryRunOption = Annotated[
    bool, Option("--dry-run", help="Show what would happen, and change nothing.")
]


@dataclass
class Session:
    root: Path | None
    as_json: bool
    scheduler: str | None
    progress: ProgressDisplay = field(default_factory=ProgressDisplay)

    @cached_property
    def workspace(self) -> "Workspace":
        return curate.Workspace(self.root, scheduler=self.scheduler, progress=self.progress)

    def show(self, result: Result, view: Callable[[Result], None]) -> None:
        self.progress.close()
        if self.as_json:
            print(_as_json(result))
        else:
            view(result)
        sys.stdout.flush()

    def confirm(self, message: str, **facts: Any) -> None:
        """For a command whose result is only that it was done."""
        self.show(facts, lambda _: say(message))


def _as_json(result: object) -> str:
    if isinstance(result, list) and result:
        # One entry a line, since indenting a corpus's worth of them takes seconds.
        encode = json.JSONEncoder(default=vars, allow_nan=False).encode
        return "[\n " + ",\n ".join(map(encode, result)) + "\n]"
    return json.dumps(result, default=vars, indent=1, allow_nan=False)


def ask_first(consequence: str) -> None:
    """Go on only if the user agrees."""
    if not sys.stdin.isatty():
        raise CurateError(f"{consequence} Add --yes to go ahead.")
    typer.confirm(f"{consequence} Go ahead?", abort=True, err=True)


def group(help_text: str | None = None) -> typer.Typer:
    return typer.Typer(
        cls=Commands,
        help=help_text,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def command(app: typer.Typer, name: str | None = None, *, distributed: bool = False) -> Callable:
    """Register a function of a `Session`. The common options work before or after its name."""

    def register(function: Callable[..., None]) -> Callable[..., None]:
        def run(
            context: typer.Context,
            workspace: WorkspaceOption = None,
            as_json: JsonOption = False,
            scheduler: SchedulerOption = None,
            **arguments: Any,
        ) -> None:
            outer = context.obj
            session = Session(
                workspace or outer.root, as_json or outer.as_json, scheduler or outer.scheduler
            )
            with explained(), closing(session.progress):
                function(session, **arguments)

        context, *common, scheduler, _ = inspect.signature(run).parameters.values()
        _, *own = inspect.signature(function).parameters.values()
        parameters = [context, *own, *common, *([scheduler] if distributed else [])]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        app.command(name or function.__name__.replace("_", "-"), help=function.__doc__)(run)
        return function

    return register
