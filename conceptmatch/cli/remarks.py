"""Telling the user which of a vocabulary's strings will not match as they stand."""

from collections import Counter
from typing import Any

import click

from conceptmatch.io.guard import Kind

REMARKS = Kind("table of remarks")
_SHOWN = 20
# Past this, a table is a published vocabulary and no list of the user's own.
_OWN = 50_000


def list_remarks(annotator: Any, table: str | None) -> None:
    """Each kind with its reason, its remedy and its first strings. `table` gets them all."""
    from conceptmatch.entries.selection import select
    from conceptmatch.io.tables import write_rows
    from conceptmatch.matching.review import Remark, review

    settings = annotator._settings
    remarks = list(review(annotator._index, settings, select(annotator.ontology, settings)))
    for kind, count in Counter(remark[2:] for remark in remarks).items():
        own = [f"{remark.text!r} ({remark.id})" for remark in remarks if remark[2:] == kind][:_SHOWN]
        more = f", and {count - _SHOWN:,} more, which --remarks FILE lists" if count > _SHOWN else ""
        fate, reason, remedy = kind
        click.echo(f"{count:,} string(s) are {fate} ({reason}). To change that: {remedy}", err=True)
        click.echo(f"  {', '.join(own)}{more}", err=True)
    if table:
        write_rows(table, dict.fromkeys(Remark._fields, str), remarks, kind=REMARKS)


def mention_remarks(system: Any) -> None:
    """One line, if the user's own list is affected."""
    for annotator in getattr(system, "systems", {"": system}).values():
        lists = annotator._kept.lists if hasattr(annotator, "_kept") else []
        own = {id for ids in lists if len(ids) < _OWN for id in ids}
        if not own:
            continue
        from conceptmatch.entries.selection import select
        from conceptmatch.matching.review import review

        concepts = (
            concept for concept in select(annotator.ontology, annotator._settings) if concept.id in own
        )
        if texts := [repr(remark.text) for remark in review(annotator._index, annotator._settings, concepts)]:
            click.echo(
                f"Warning: {len(texts):,} string(s) of {annotator.ontology_name} are dropped or match "
                "only strictly, such as "
                f"{', '.join(texts[:3])}. conceptmatch build lists them, with the reason and the remedy.",
                err=True,
            )
