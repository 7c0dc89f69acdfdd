"""The stream learner and its parts."""
