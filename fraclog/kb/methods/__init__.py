"""Two groups of `KnowledgeBase`'s methods, each a base class of it.

What they need is imported where it is first used, so that a plain query does not wait for it.
"""
