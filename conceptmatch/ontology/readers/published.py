"""Terminologies that are published as a table. Each is described as data, and read as a term list."""

from collections.abc import Mapping
from typing import NamedTuple

from conceptmatch.io.spreadsheets import Column, Table, heading
from conceptmatch.ontology.concept import Release
from conceptmatch.ontology.readers import termlist
from conceptmatch.ontology.readers.columns import Items, Layout, assign, given_roles, role_of
from conceptmatch.ontology.readers.inputs import Columns, Input


class Field(NamedTuple):
    role: str
    items: Items = lambda cell: [cell]


class Published(NamedTuple):
    name: str
    needed: tuple[Column, ...]
    """The headings that tell it from other tables."""
    fields: Mapping[str, Field]
    """By heading. Of several that could hold the name, the first serves. Others count as in any term list."""
    prefix: str = ""

    def recognises(self, file: Input) -> bool:
        return not file.root and file.table.has(self.needed)

    def read(self, file: Input) -> Release:
        return self.of(file.table, file.options.columns)

    def of(self, table: Table, columns: Columns | None = None) -> Release:
        """`columns` change the roles of those that they name."""
        rows = table.cells(self.needed)
        headings = list(table.headings.values())
        keys = list(map(heading, headings))
        # A table with no more of the publisher's columns than it needs is a user's, who is told of the rest.
        other = "ignore" if len(self.fields.keys() & keys) > len(self.needed) else ""
        roles = [role_of(key) or other for key in keys]
        items = {}
        for key, field in self.fields.items():
            if key in keys:
                roles[k := keys.index(key)] = (
                    "exact" if field.role == "name" and "name" in roles else field.role
                )
                items[k] = field.items
        described = list(roles)
        assign(roles, given_roles(columns or {}), keys, table.name)
        roles = [role or other for role in roles]
        items = {k: split for k, split in items.items() if roles[k] == described[k]}
        release = termlist.from_layout(Layout(roles, headings, rows, items), table.name)
        return release._replace(name=self.name, prefix=self.prefix)


def one_of(*values: str) -> Items:
    """For the column that says whether a concept is obsolete."""
    return lambda cell: ["true"] * (cell.lower() in values)
