"""Moved to fraclog.kb.loading.sources."""

from fraclog.kb.loading.sources import Source

__all__ = ["Source"]
