"""The learner on labelled rows, with simulated labelers and no bus."""
