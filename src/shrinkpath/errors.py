"""What the package raises and warns."""


class InputError(ValueError):
    """Input that cannot be used. The message names the argument, the place and the remedy."""


class ConvergenceWarning(UserWarning):
    """A solution missed its tolerance. `violation` on the result says by how much."""
