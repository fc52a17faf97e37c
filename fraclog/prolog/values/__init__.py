"""Terms as Python users hold them, and the conversions to and from the resolver's terms."""

from fraclog.prolog.terms import String
from fraclog.prolog.values.building import to_python
from fraclog.prolog.values.kinds import Compound, Value, Var, from_python

__all__ = ["Compound", "String", "Value", "Var", "from_python", "to_python"]
