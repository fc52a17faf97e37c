"""Why a goal is true or false, told as a proof and as the geometry under it."""

from fraclog.explanation.explanation import Explanation, explain

__all__ = ["Explanation", "explain"]
