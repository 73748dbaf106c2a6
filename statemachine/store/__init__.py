"""The SQLite store. Commands add sessions and requests; only the runner changes a session."""

from .database import StoreError
from .sessions import Store

__all__ = ["Store", "StoreError"]
