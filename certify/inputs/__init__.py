"""Vendors' RNG files, read as they come into flat arrays. docs/files.md gives the rules."""

from certify.inputs.data import Data, Hints, Rows
from certify.inputs.formats import FORMATS

__all__ = ["FORMATS", "Data", "Hints", "Rows"]
