"""Parts of the machine that need know nothing of the rest of it.

callers.py    which rules are running
cleanups.py   the cleanups of call_cleanup/2 that are pending
catching.py   an error on its way to catch/3, or to the user
monitor.py    how the tracer and the like are told what a machine does
long_runs.py  adjustments to CPython for a long query
watchdog.py   the limit on depth, and the tidying of the trail
"""
