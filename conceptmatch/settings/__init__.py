"""Every parameter, defined once, and the presets."""

from conceptmatch.settings.systems import (
    LANGUAGES,
    SYNONYM_SCOPES,
    SYSTEMS,
    AnnotatorSettings,
    MetaMapSettings,
    NcboSettings,
    settings_class,
)

__all__ = [
    "LANGUAGES",
    "SYNONYM_SCOPES",
    "SYSTEMS",
    "AnnotatorSettings",
    "MetaMapSettings",
    "NcboSettings",
    "settings_class",
]
