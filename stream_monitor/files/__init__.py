"""Every command reads its FILE through `FileReader`."""

from .reader import Batch, FileReader
from .tally import Tally

__all__ = ["Batch", "FileReader", "Tally"]
