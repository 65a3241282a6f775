"""The sharing policy: the one door through which anything reaches a request.

Prompts and requests take only `Shared` text, and whatever might hold data becomes `Shared` here.
"""

from typing import NewType

Shared = NewType("Shared", str)
