"""Observed layouts and the sharing patterns in them."""
