"""Evidence that others can check with no search: certificates, SMT-LIB queries and Coq."""
