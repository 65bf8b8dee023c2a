"""The exercises, and everything that writing one takes."""
