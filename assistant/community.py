"""The one way in to langchain-community, which is slow to import and warns that it is being sunset."""

import importlib
import warnings
from typing import Any


def community_class(module: str, name: str) -> Any:
    """For example `community_class("utilities.searx_search", "SearxSearchWrapper")`."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "`langchain-community` is being sunset", DeprecationWarning)
        return getattr(importlib.import_module(f"langchain_community.{module}"), name)
