"""The check for the `neural` extra."""

from importlib import import_module

from conceptmatch.errors import missing_extra


def require_extra(purpose: str, *modules: str) -> None:
    try:
        for module in "torch", "safetensors", *modules:
            import_module(module)
    except ImportError:
        raise missing_extra(purpose, "neural") from None
