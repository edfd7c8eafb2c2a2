"""`conceptmatch serve`."""

import os
import socket
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from conceptmatch.cli import options
from conceptmatch.cli.help import Command, Rare
from conceptmatch.errors import missing_extra

_SAMPLE = Path(__file__).parents[2] / "benchmarks" / "corpora" / "sample"
_EXAMPLE = (
    "Motor and sensory neurons of the mouse depend on retinoic acid. We removed the second exon of the Pax6 "
    "gene and followed cell differentiation in the spinal cord.\n\nThere was no apoptosis or cell death in "
    "hepatocytes, although caspase-9 may have left the mitochondria. Nerve-like cells were rare, and DNA "
    "binding by the shortened protein was lost."
)


@click.command("serve", cls=Command)
@click.option(
    "-d",
    "--dictionary",
    "dictionaries",
    multiple=True,
    metavar="[NAME=]ONTOLOGY",
    help="An ontology, a term list or a saved index. Repeatable.  [default: the sample's ontologies]",
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8080, metavar="N", show_default=True, help="0 for any."
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    cls=Rare,
    help="Any other address needs --token or --no-token.",
)
@click.option(
    "--token",
    envvar="CONCEPTMATCH_TOKEN",
    show_envvar=True,
    cls=Rare,
    help="What clients must give as API key.",
)
@click.option("--no-token", is_flag=True, cls=Rare, help="Let anyone who can reach --host read and correct.")
@click.option(
    "--allow-host", multiple=True, metavar="NAME", cls=Rare, help="A further name of this server. Repeatable."
)
@click.option(
    "--corrections",
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The table of the curator's decisions, to obey and to add to. It is made if missing. "
    "Of several, only the last is added to.  [default: conceptmatch-corrections.csv]",
)
@click.option(
    "--assertions", is_flag=True, cls=Rare, help="Let /api/annotate give assertions unless told not to."
)
@options.cues
@options.jobs(1)
@options.encoding
@options.system
@options.preset
@options.parameters()
def command(
    dictionaries: tuple[str, ...],
    port: int,
    host: str,
    token: str | None,
    no_token: bool,
    allow_host: tuple[str, ...],
    corrections: tuple[Path, ...],
    assertions: bool,
    cues: str | None,
    jobs: int,
    encoding: str,
    system: str | None,
    preset: str | None,
    **flags: Any,
) -> None:
    """Serve a page for curators, BioPortal's protocol and a JSON API.

    \b
      conceptmatch serve -d CL=cl.obo -d HP=hp.obo --corrections corrections.csv
    """
    if not all(map(find_spec, ("fastapi", "httptools", "orjson", "python_multipart", "uvicorn"))):
        raise missing_extra("Serving", "serve")
    from conceptmatch.cli.remarks import mention_remarks
    from conceptmatch.runtime.threads import count_workers
    from conceptmatch.service import server
    from conceptmatch.service.app import App
    from conceptmatch.service.engine import Engine
    from conceptmatch.service.guard import Access, is_loopback
    from conceptmatch.service.store import Store
    from conceptmatch.service.vocabularies import Vocabularies

    if token is not None and (no_token or not (token.isascii() and token.split() == [token])):
        raise click.UsageError("A token is ASCII without spaces, and cannot go with --no-token.")
    if (public := not is_loopback(host)) and not (token or no_token):
        raise click.UsageError(
            "Other machines could reach that --host. Give --token, or --no-token to let anyone in."
        )
    if (workers := count_workers(jobs)) > 1 and not hasattr(os, "fork"):
        raise click.UsageError("This system cannot fork, so it runs one worker only.")
    names = (*allow_host, host, *[socket.gethostname()] * public)
    access = Access(token or "", tuple(name.lower().partition(":")[0] for name in names), public)
    with server.listen(host, port) as listener:
        vocabularies = Vocabularies.open(
            dictionaries or {path.stem: path for path in sorted(_SAMPLE.glob("*.obo"))},
            cues or assertions,
            encoding,
            system=system,
            preset=preset,
            **options.given(flags),
        )
        for one in vocabularies:
            mention_remarks(one.system)
        store = Store(corrections[-1] if corrections else None, vocabularies, corrections[:-1])
        engine = Engine(vocabularies, store)
        engine.warm()
        engine.warm_grounding()
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        app = App(engine, "" if dictionaries else _EXAMPLE)
        click.echo(
            f"Serving {', '.join(one.name for one in vocabularies)}, with decisions kept in "
            f"{store.path.absolute()}, at http://{shown}:{listener.getsockname()[1]}/",
            err=True,
        )
        server.run(app, access, listener, workers)
