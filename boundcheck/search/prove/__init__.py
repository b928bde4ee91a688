"""The search for proofs: a tree of tasks, and the strategies that grow it."""
