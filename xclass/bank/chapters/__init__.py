"""The exercises: one module for each chapter, with its true/false claims beside it."""
