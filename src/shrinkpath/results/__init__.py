"""What a fit returns."""

from shrinkpath.results.model import Model
from shrinkpath.results.panel import VariantWarning
from shrinkpath.results.path import Path, load

__all__ = ["Model", "Path", "VariantWarning", "load"]
