"""What each line of a document asks, and what counts as an answer. Trusted: it never searches."""
