"""The options that choose records and faces."""

from typing import Annotated

from typer import Option

Attribute = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="With a label of this attribute, or NAME=VALUE. Repeatable."),
]
Value = Annotated[
    str | None, Option("--value", metavar="VALUE", help="yes, no, unknown or disputed.")
]
Origin = Annotated[
    str | None,
    Option("--origin", metavar="ORIGIN", help="keyword, table, annotator or correction."),
]
Source = Annotated[str | None, Option(metavar="TEXT", help="With this in the path or URL.")]
Subject = Annotated[str | None, Option(metavar="NAME", help="Of this subject.")]
Split = Annotated[str | None, Option(metavar="NAME", help="train, val or test.")]
Predicted = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="The model says so. Also NAME=no and 'NAME>1.5'. Repeatable."),
]
