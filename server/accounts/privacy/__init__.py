"""A customer's personal data: given to them, or erased."""
