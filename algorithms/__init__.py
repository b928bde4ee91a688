"""Reference implementations of the bundled papers' algorithms."""
