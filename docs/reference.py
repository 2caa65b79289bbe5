"""Write the manual's reference pages from the help texts, docstrings and settings."""

import dataclasses
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import typer.main

import curate
from curate.cli import app
from curate.cli.stages import STAGES
from curate.settings import settings_template
from periocular.limits import QualityLimits

DOCS = Path(__file__).parent
NOTICE = "<!-- Written by docs/reference.py. Edit the source, and run `make docs`. -->"

COMMANDS = """\
# Commands

The exit status is 0 if the job was done, even where single images were rejected; 1 after an error;
2 for wrong usage; and 130 after Ctrl-C. With `--json`, rates are fractions, a list has one entry a
line, and progress and errors go to stderr. The first six characters of a record's id are enough.

All but the last of these options go before or after a command's name:"""

API = """\
# Python API

[Use it from Python](python.md) has worked examples. Whatever neither page names may change in any
release."""

SETTINGS = """\
# Settings

A workspace's `curate.toml` starts as this, with every setting at its default:"""


def commands_page() -> Iterator[str]:
    root: Any = typer.main.get_command(app)
    common = {parameter.opts[0] for parameter in root.params}
    yield COMMANDS
    yield "\n".join(map(_describe_option, root.params))
    for stage, names in STAGES.items():
        yield f"## {stage}"
        for name in names:
            yield from _describe_command(f"curate {name}", root.commands[name], common)


def _describe_command(name: str, command: Any, common: set[str]) -> Iterator[str]:
    if hasattr(command, "commands"):
        for part, subcommand in command.commands.items():
            yield from _describe_command(f"{name} {part}", subcommand, common)
        return
    own = [p for p in command.params if p.opts[0] not in common and not p.hidden]
    arguments = [_placeholder(p) for p in own if p.param_type_name == "argument"]
    yield f"### `{name}`"
    yield inspect.cleandoc(command.help)
    if arguments:
        yield f"Usage: `{' '.join([name, *arguments])}`"
    if own:
        yield "\n".join(map(_describe_option, own))


def _placeholder(argument: Any) -> str:
    name = (argument.metavar or argument.name).upper().strip("[].")
    name += "..." if argument.nargs == -1 else ""
    return name if argument.required else f"[{name}]"


def _describe_option(option: Any) -> str:
    if option.param_type_name == "argument":
        return f"- `{_placeholder(option).strip('[].')}`: {option.help}"
    value = "" if option.is_flag else f" {option.metavar or option.name.upper()}"
    text = option.help
    if option.show_default and option.default is not None and not option.is_flag:
        text += f" Default: {option.default}."
    if option.multiple and "Repeatable" not in text:
        text += " Repeatable."
    return f"- `{', '.join(option.opts)}{value}`: {text}"


def api_page() -> Iterator[str]:
    yield API
    for name in sorted(curate.__all__, key=str.lower):
        member = getattr(curate, name)
        yield f"## `{name}`"
        if name != "CurateError":
            yield f"```text\n{_signature(name, member)}\n```"
        text, *sections = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(member), flags=re.M)
        yield text.strip()
        for title, body in zip(sections[::2], sections[1::2], strict=True):
            yield f"**{title}**"
            yield _describe_section(title, body.strip())
            if title == "Returns":
                yield from _describe_fields(inspect.signature(member).return_annotation)


def _signature(name: str, member: Any) -> str:
    """Without annotations, since the docstring gives the types in words."""
    parameters = inspect.signature(member).parameters.values()
    plain = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
    return textwrap.fill(f"curate.{name}{plain}", 80, subsequent_indent="    ")


def _describe_section(title: str, body: str) -> str:
    if title == "Examples":
        return f"```pycon\n{body}\n```"
    if title == "Notes":
        return body
    items = []
    for entry in re.split(r"\n(?=\S)", body):
        head, _, text = entry.partition("\n")
        names, _, kind = head.partition(" : ")
        if kind or title in ("Parameters", "Attributes"):
            head = f"`{names}` ({kind})" if kind else f"`{names}`"
        items.append(f"- {head}: {' '.join(text.split())}" if text.strip() else f"- {head}")
    return "\n".join(items)


def _describe_fields(kind: Any) -> Iterator[str]:
    if dataclasses.is_dataclass(kind):
        names = [f"`{field.name}`" for field in dataclasses.fields(kind) if field.name[0] != "_"]
        yield f"Fields of {kind.__name__}: {', '.join(names)}."
    for part in get_args(kind):
        yield from _describe_fields(part)


def settings_page() -> Iterator[str]:
    yield SETTINGS
    yield f"```toml\n{settings_template()}```"
    yield "The `dlib` finder has other defaults for these limits. One that you set holds for both."
    usual = QualityLimits()
    others = [(n, v) for n, v in usual.for_finder("dlib") if v != getattr(usual, n)]
    yield "\n".join(f"- `{name} = {value}`" for name, value in others)


PAGES = {"commands.md": commands_page, "api.md": api_page, "settings.md": settings_page}


def render(page: str) -> str:
    return "\n\n".join([NOTICE, *PAGES[page]()]) + "\n"


if __name__ == "__main__":
    for page in PAGES:
        (DOCS / page).write_text(render(page), encoding="utf-8", newline="\n")
