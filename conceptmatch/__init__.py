"""Find ontology concepts in text by dictionary lookup, and learn which settings work."""

import lazy_loader

# The public names are in `__init__.pyi`. Each is imported when first used, so that nobody waits for pandas or
# torch who does not need them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
