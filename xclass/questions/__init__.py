"""The kinds of part that an exercise can have."""
