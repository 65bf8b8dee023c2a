"""Exact formulas for mixed models, in sympy, and what a design can identify."""
