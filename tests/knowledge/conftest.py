from contextlib import contextmanager
from unittest import mock

import pytest

from retrieval.embedders.base import EmbedderUnavailable
from retrieval.embedders.builtin import BuiltinEmbedder
from tests.knowledge.library import Library


@pytest.fixture
def library(tenant):
    return Library(tenant)


@pytest.fixture
def embedder_outage():
    @contextmanager
    def outage():
        with mock.patch.object(BuiltinEmbedder, "embed", side_effect=EmbedderUnavailable("Down.")):
            yield

    return outage
