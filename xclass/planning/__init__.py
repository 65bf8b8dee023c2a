"""The study plan: what is left to do, in what order, and in which week."""
