"""How the model is faring: its accuracy, drift of three kinds, and whether it has settled."""
