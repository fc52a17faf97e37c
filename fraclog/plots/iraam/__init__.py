"""Pictures of a model, of a point's derivation, and of a query's steps."""

from fraclog.plots.iraam.derivation import plot_derivation
from fraclog.plots.iraam.query import plot_query
from fraclog.plots.iraam.views import VIEWS, plot_model

__all__ = ["VIEWS", "plot_derivation", "plot_model", "plot_query"]
