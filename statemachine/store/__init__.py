"""The SQLite store. Commands add sessions and requests; only the runner changes a session."""

from .database import StoreError
from .rows import Damaged
from .sessions import Store

__all__ = ["Damaged", "Store", "StoreError"]
