"""What a fit returns."""

from shrinkpath.results.model import Model
from shrinkpath.results.path import Path, load

__all__ = ["Model", "Path", "load"]
