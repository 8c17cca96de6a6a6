"""Bytes as text, for every file that a user writes."""

import json


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte-order mark, or else Windows-1252."""
    from bs4 import UnicodeDammit

    encodings = [json.detect_encoding(data), "cp1252"]
    return str(UnicodeDammit(data, user_encodings=encodings).unicode_markup) if data else ""  # it warns of no text
