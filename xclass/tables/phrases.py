"""Phrases that messages about tables and designs share."""

from collections.abc import Sequence

from xclass.formatting import join_words


def format_first_items(items: Sequence[object], limit: int = 4) -> str:
    """Return the first `limit` items in words, with a count of the rest: `2, 3, 5, 7 and 21 more`."""
    return join_words([*items[:limit], f"{len(items) - limit:,} more"] if len(items) > limit else items)
