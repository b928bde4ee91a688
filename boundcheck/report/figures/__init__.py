"""Figures as plain strokes, dots and labels, which every format draws for itself."""
