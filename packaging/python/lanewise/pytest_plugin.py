"""`pytest --lanewise`, or `lanewise = true` in pytest's configuration, runs the tests on Lanewise."""

from __future__ import annotations

import pytest

from . import select


def pytest_addoption(parser: pytest.Parser) -> None:
    purpose = "make Lanewise the only Vulkan driver"
    parser.addoption("--lanewise", action="store_true", help=purpose)
    parser.addini("lanewise", purpose, type="bool", default=False)


# A conftest.py may already ask for an adapter.
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if early_config.known_args_namespace.lanewise or early_config.getini("lanewise"):
        select()
