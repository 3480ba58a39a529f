"""The one way in to langchain-community, which is slow to import and warns that it is being sunset."""

import importlib
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


def community_class(module: str, name: str) -> Any:
    """For example `community_class("utilities.searx_search", "SearxSearchWrapper")`."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "`langchain-community` is being sunset", DeprecationWarning)
        return getattr(importlib.import_module(f"langchain_community.{module}"), name)


@contextmanager
def community_hidden() -> Iterator[None]:
    """Makes it look uninstalled, so that langchain-classic does not load it for chains that go unused."""
    modules: dict[str, Any] = sys.modules
    is_hidden = modules.setdefault("langchain_community", None) is None
    try:
        yield
    finally:
        if is_hidden:
            del modules["langchain_community"]
