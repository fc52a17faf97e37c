"""Samples: observed symbols, read from text or taken from Python values."""
