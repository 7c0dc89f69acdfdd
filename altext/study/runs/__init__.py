"""One run of a study, and the runner that does them all."""
