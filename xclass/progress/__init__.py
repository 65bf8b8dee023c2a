"""The learner's event store, and the sessions and schedules derived from it."""
