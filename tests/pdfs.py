"""Reads a report as its reader would."""

from pypdf import PdfReader


def text_of(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())
