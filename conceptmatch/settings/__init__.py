"""Every parameter, defined once, and the presets."""

from conceptmatch.settings.systems import (
    SYNONYM_SCOPES,
    SYSTEMS,
    AnnotatorSettings,
    MetaMapSettings,
    NcboSettings,
    settings_class,
)

__all__ = [
    "SYNONYM_SCOPES",
    "SYSTEMS",
    "AnnotatorSettings",
    "MetaMapSettings",
    "NcboSettings",
    "settings_class",
]
