"""Pickles of the NCBO-style and MetaMap-style systems of release 1.0.0 look for `Strings` here."""

from conceptmatch.kernels.strings import Strings

__all__ = ["Strings"]
