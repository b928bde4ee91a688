"""Ways to look for a point. Nothing here is trusted: the kernel checks what is found."""
