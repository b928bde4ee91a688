"""Terms and formulas, their domains, and exact reasoning about their values. Trusted."""
