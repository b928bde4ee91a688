"""One module for each format, each with a function `render` of a report."""
