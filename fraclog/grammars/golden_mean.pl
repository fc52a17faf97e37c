% The golden mean process: never two 0s in a row.

start(free).
transition(free, 0, after_zero, 0.5).
transition(free, 1, free, 0.5).
transition(after_zero, 1, free, 1.0).
