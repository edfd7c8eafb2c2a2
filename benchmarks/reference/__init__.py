"""Parity with recorded runs of the Java ConceptMapper."""
