% The target of Tani and Fukumura (1995), figure 4: a 1, a 0, then either with even odds.
% transition(From, Symbol, To, Probability)

start(s1).
transition(s1, 1, s2, 1.0).
transition(s2, 0, s3, 1.0).
transition(s3, 0, s1, 0.5).
transition(s3, 1, s1, 0.5).
