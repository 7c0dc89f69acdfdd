import pytest

from altext.settings import DEFAULT_MODEL
from altext.sources import read_source
from altext.text.encoder import TextEncoder
from altext.text.model import load_text_model


@pytest.fixture(scope="session")
def model():
    return load_text_model(DEFAULT_MODEL, threads=2)


@pytest.fixture(scope="session")
def vectors():
    """Shared, so that the transformer reads each review once in the whole run."""
    return {}


@pytest.fixture(scope="session")
def encoder(model, vectors):
    return TextEncoder(model, vectors)


@pytest.fixture(scope="session")
def imdb():
    return list(read_source("imdb"))
