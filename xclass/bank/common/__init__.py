"""Mistakes, scenarios and helpers that more than one chapter uses. No chapter imports another."""
