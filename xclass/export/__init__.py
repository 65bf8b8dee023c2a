"""The static copy of the book, which needs only a browser."""
