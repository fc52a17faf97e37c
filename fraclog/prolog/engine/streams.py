"""Stands until state.py imports the streams from their own package."""

from fraclog.prolog.streams import Streams as Streams
