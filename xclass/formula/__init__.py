"""lme4-style model formulas."""
