% Reber's artificial grammar. Each string runs from b to e, and the next follows at once.

start(begin).
transition(begin, b, s1, 1.0).
transition(s1, t, s2, 0.5).
transition(s1, p, s3, 0.5).
transition(s2, s, s2, 0.5).
transition(s2, x, s4, 0.5).
transition(s3, t, s3, 0.5).
transition(s3, v, s5, 0.5).
transition(s4, x, s3, 0.5).
transition(s4, s, end, 0.5).
transition(s5, p, s4, 0.5).
transition(s5, v, end, 0.5).
transition(end, e, begin, 1.0).
