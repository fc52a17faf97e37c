"""Queries that retract from one predicate at once never get the same clause."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import fraclog


def jobs(count):
    return fraclog.loads(" ".join(f"job({number})." for number in range(count)))


def test_a_clause_that_another_query_has_taken_is_passed_over():
    kb = jobs(4)
    slow = kb.query("retract(job(I))")
    assert next(slow) == {"I": 0}
    assert kb.holds("retract(job(1)), retract(job(3))")
    assert list(slow) == [{"I": 2}]


@pytest.mark.parametrize("goal", ["once(retract(job(I)))", "retract(job(I))"])
def test_threads_take_each_job_once(goal):
    kb = jobs(1500)

    def take(_):
        taken = []
        while found := [answer["I"] for answer in kb.query(goal)]:
            taken += found
        return taken

    with ThreadPoolExecutor(3) as pool:
        taken = [job for share in pool.map(take, range(3)) for job in share]
    assert sorted(taken) == list(range(1500))
