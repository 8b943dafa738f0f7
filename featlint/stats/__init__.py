"""Statistics on plain arrays. Nothing here knows of tables, configs or rules."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
