"""The model's words for the user, passed on a sentence at a time, and never its numbers."""

import re
from collections.abc import Callable

from nl2viz_widget.core.events import Event, TextDelta
from nl2viz_widget.llm.completion import Completion
from nl2viz_widget.llm.sharing.policy import Policy
from nl2viz_widget.llm.sharing.secrets import STAND_IN
from nl2viz_widget.nl2sql.reply import read_head

LONGEST_REPLY = 2000

# A full stop after a digit may yet turn out to be a decimal point.
_END = r"[。！？\n]|(?<!\d)[.!?]|[.!?](?=\s)"
_SENTENCE = re.compile(rf".*?(?:{_END})")
_MAY_END_A_SENTENCE = re.compile(r"[。！？.!?\n{`]")
# Small numbers in words are mostly grammar ("one bar for each"), so only large ones count.
_NUMBER = re.compile(
    r"\d+(?:[.,]\d+)*|[一二两三四五六七八九][十百千万亿億]"
    r"|\b(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion)\b"
)


class Narrator:
    def __init__(self, emit: Callable[[Event], None], policy: Policy) -> None:
        self._emit, self._policy = emit, policy
        self._said = ""

    def hear(self, completion: Completion, piece: str) -> None:
        """A later try at the plan stays silent, unless it goes on from what has been said."""
        if _MAY_END_A_SENTENCE.search(completion.content[-len(piece) - 1 :]):
            self._say(completion.text, ended=False)

    def finish(self, completion: Completion) -> str:
        """All that may be shown of a whole reply."""
        return self._say(completion.text, ended=True)

    def may_show(self, text: str) -> bool:
        """A model has not seen the result, so a number that the user did not give is made up."""
        given = _numbers(" ".join([*self._policy.own_words, *self._policy.names]))
        return _numbers(text) <= given and not STAND_IN.search(text)

    def _say(self, text: str, ended: bool) -> str:
        kind, prose, is_whole = read_head(text)
        prose = prose[:LONGEST_REPLY] + "\n" * (ended or is_whole)
        words = "".join(s for s in _SENTENCE.findall(prose) if self.may_show(s)).strip()
        # A question back is the turn's error, which shows it.
        if kind != "clarify" and words.startswith(self._said) and words != self._said:
            self._emit(TextDelta(words[len(self._said) :]))
            self._said = words
        return words


def _numbers(text: str) -> set[str]:
    return {number.replace(",", "") for number in _NUMBER.findall(text.casefold())}
