"""Assignment codes, submissions, grading and the gradebook."""
