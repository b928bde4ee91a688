"""How the kernel says no."""


class Rejected(Exception):
    """The evidence does not establish what it claims. This says nothing about the claim itself."""
