"""The bundled papers, as `.bound` files."""
