"""The options of the commands that read gold."""

import click

from conceptmatch.cli.help import Rare
from conceptmatch.cli.options import F


def gold(function: F) -> F:
    """`--gold`, `--type` and `--keep-unknown-ids`."""
    function = click.option(
        "--keep-unknown-ids",
        is_flag=True,
        cls=Rare,
        help="Use gold whose ids the ontology mostly lacks. The metric shared-task then keeps such ids.",
    )(function)
    function = click.option(
        "--type",
        multiple=True,
        metavar="NAME",
        help="Keep only mentions of this type, such as Disease. Repeatable.",
    )(function)
    return click.option(
        "--gold",
        required=True,
        multiple=True,
        metavar="PATH",
        help="Annotated documents, such as a brat folder or a PubTator file; or, except to learn from, a "
        "table of each document's ids, and the documents. Repeatable.",
    )(function)
