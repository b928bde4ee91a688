"""Certificates as Coq theorems. None of this is trusted: Coq checks what it writes."""
