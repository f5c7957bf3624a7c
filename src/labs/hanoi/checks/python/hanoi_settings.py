"""What the harness asks for. It replaces this file's last line before each use."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SETTINGS: "dict[str, Any]" = {}
