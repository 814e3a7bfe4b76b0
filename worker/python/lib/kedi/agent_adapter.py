"""What history processors are written with."""

from __future__ import annotations

from kedi_kernel.conversation import HistoryOrigin, HistoryProcessorContext, HistoryProcessorState

from . import lacking
from .errors import HistoryProcessingError, HistoryProcessingValidationError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = [
    "HistoryOrigin",
    "HistoryProcessingError",
    "HistoryProcessingValidationError",
    "HistoryProcessorContext",
    "HistoryProcessorState",
]


def __getattr__(name: str) -> Any:
    return lacking.missing(__name__, name)
