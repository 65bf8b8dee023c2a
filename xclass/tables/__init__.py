"""Reading tables as people save them."""

from xclass.tables.counts import pasted_counts
from xclass.tables.frame import read_table

__all__ = ["pasted_counts", "read_table"]
