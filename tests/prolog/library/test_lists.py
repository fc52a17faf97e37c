"""List predicates that SWI-Prolog has only after an import, which keeps them out of cases/."""

import pytest

from tests.prolog.engines import engine_of
from tests.prolog.table import fraclog_outcome


@pytest.mark.parametrize(
    ("rows", "outcome"),
    [
        ("[[1, 2, 3], [4, 5, 6]]", "Columns = [[1,4],[2,5],[3,6]]"),
        ("[]", "Columns = []"),
        ("[[], []]", "Columns = []"),
        ("[[1], [2, 3]]", "false"),
        ("[[1, 2], [3]]", "false"),
        ("[[1], _]", "error: instantiation_error"),
        ("[a]", "error: type_error(list,a)"),
    ],
)
def test_transpose_turns_rows_of_one_length_into_columns(rows, outcome):
    assert fraclog_outcome(engine_of(""), f"transpose({rows}, Columns)") == outcome
