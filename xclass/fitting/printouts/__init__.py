"""Text and Markdown displays of fits. Nothing here estimates anything."""
