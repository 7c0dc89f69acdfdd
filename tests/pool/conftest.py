from tests.learner.conftest import model, vectors  # noqa: F401
