"""The pictures and explorers of each chapter, so that plotting code stays out of the notebooks."""
