"""The options that choose where counts come from, shared by `score`, `validate` and `explain`."""

from typing import Annotated

import typer

Counts = Annotated[
    str | None,
    typer.Option(
        metavar="SOURCE",
        help="Count in `corpus` (the default), or send the terms to `wikipedia[:LANG]`, "
        "`infini-gram[:INDEX]`, `mediawiki:URL` or `opensearch:URL/INDEX`.",
    ),
]
Offline = Annotated[bool, typer.Option("--offline", help="Use only a service's cached replies.")]
MaxRequests = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="Send a service at most N requests.")
]
Contact = Annotated[
    str | None,
    typer.Option(envvar="KG_CONTACT", help="Your email address or page, for a service's operators."),
]
Remember = Annotated[bool, typer.Option("--remember", help="Make --counts this workspace's default.")]
