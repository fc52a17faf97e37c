"""Monitors see every call that a machine makes. It has none, and pays nothing, until one is needed.

debugger.py  trace/0 and spy/1
depth.py     call_with_depth_limit/3
"""
