% The even process: 1s come in pairs. No history of fixed length predicts it.

start(even).
transition(even, 0, even, 0.5).
transition(even, 1, odd, 0.5).
transition(odd, 1, even, 1.0).
