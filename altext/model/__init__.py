"""From a project's labels to a model: `TrainingSet`, `fit` and `Model`."""
