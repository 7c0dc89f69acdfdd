from tests.learner.conftest import model  # noqa: F401
