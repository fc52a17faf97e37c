"""The tracer's predicates, and those that limit how deep or how long a goal may run."""
