"""The library's Prolog source, a file to a topic. library/index.py says how one is laid out."""
