"""Moved to fraclog.kb.loading.loader."""

from fraclog.kb.loading.loader import Loader

__all__ = ["Loader"]
