"""Markdown and LaTeX for exact results. Only `model`, `equations`, `results` and `identify` import this package."""
