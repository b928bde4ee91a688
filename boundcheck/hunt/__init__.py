"""A hunt for wrong verdicts and crashes in boundcheck itself: `python -m boundcheck.hunt`."""
