"""Parsing a typed answer and comparing it with a key."""
