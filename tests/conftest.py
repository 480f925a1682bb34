import pytest
from hypothesis import settings

from thesislib.datasets import make_community

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def community():
    return make_community(n_users=120, n_items=60, n_reviews=150)
