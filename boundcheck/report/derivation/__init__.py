"""Certificates as short arguments: `reading` finds the reasons, and `writing` words them."""
