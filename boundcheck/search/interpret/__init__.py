"""Points that give values to functions, events and distributions as well as to numbers."""
