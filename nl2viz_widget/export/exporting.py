"""What holds while any view is exported."""

from collections.abc import Iterator
from contextlib import contextmanager

from nl2viz_widget.core.errors import NL2VizError
from nl2viz_widget.core.subject import View
from nl2viz_widget.core.text import speaking, tr
from nl2viz_widget.text.vocabulary import table


def language_of_view(view: View) -> str:
    """A chart that was made elsewhere has no state."""
    return str(view.state.language) if hasattr(view, "state") else "en"


@contextmanager
def exporting(view: View) -> Iterator[None]:
    """Notes are in the view's language, and a failure is an NL2VizError."""
    with speaking(table(language_of_view(view), "replies")):
        try:
            yield
        except NL2VizError:
            raise
        except Exception as error:  # a notebook's picture has no caller to tell
            message = tr("The export failed: {cause}. Try another format.", cause=repr(error))
            raise NL2VizError(message) from error
