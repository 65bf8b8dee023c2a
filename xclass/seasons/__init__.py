"""A study group's season: every week's set up to the exam, graded from one inbox."""
