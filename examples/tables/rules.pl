% Rules over course.csv and takes.csv.

workload(Student, Total) :-
    aggregate(sum(Credits), Code^credits(Student, Code, Credits), Total).

credits(Student, Code, Credits) :-
    takes(Student, Code),
    course(Code, _Title, Credits, _Room).
