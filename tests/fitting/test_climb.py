"""What the paper's hill-climbing reaches."""

import numpy as np
import pytest

from fraclog.geometry.presets import PEBBLE
from tests.fitting.programs import SIX, fitted
from tests.seeds import seeds

pytestmark = pytest.mark.filterwarnings("ignore:no numbering", "error::RuntimeWarning")


@pytest.mark.parametrize("seed", seeds(6))
def test_climb_holds_the_papers_facts_in_seven_discs_without_moving_the_weights(seed):
    kb = fitted(SIX, "climb", seed, 2000)
    assert len(kb.model.radii) == 7
    assert np.array_equal(kb.model.weights, PEBBLE.decoder.weights)
    assert [answer["Who"] for answer in kb.query("female(Who)")] == ["alice", "victoria"]
