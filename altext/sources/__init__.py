"""Users' files and the demo data, as rows of text."""

from altext.sources.source import Row, Source, read_source

__all__ = ["Row", "Source", "read_source"]
