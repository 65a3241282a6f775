"""Build the table of word vectors: each common word, encoded alone by two pretrained models."""

from pathlib import Path

import numpy as np
import torch
import wordfreq
from transformers import AutoModel, AutoTokenizer

from nl2viz_widget.text.tokens import fold, is_unspaced
from nl2viz_widget.text.vectors import HALF, VECTORS, WORDS, Floats, unit

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
COMMONEST = {
    "en": 48_000, "zh": 17_000, "ja": 14_000, "fr": 3_000, "de": 3_000, "es": 3_000, "pt": 2_000,
}  # fmt: skip
BATCH = 512
THESAURUS = Path(__file__).with_name("thesaurus.txt")
# How far the thesaurus moves each half of a vector.
PULLS = (0.6, 1.5)

Entry = tuple[list[str], list[str]]


def build() -> None:
    common, entries = _vocabulary(), _thesaurus()
    words = list(dict.fromkeys([*common, *(w for names, said in entries for w in names + said)]))
    is_english = np.array([word.isascii() for word in words])
    english_words = [word for word in words if word.isascii()]
    multilingual = _encode(MULTILINGUAL, words)
    known = _encode(ENGLISH, english_words)
    # Other words get the English vector that their multilingual one predicts.
    mapping = np.linalg.lstsq(multilingual[is_english], known, rcond=1e-3)[0]
    english = multilingual @ mapping
    english[is_english] = known
    halves = [_reduced(vectors, is_english) for vectors in (multilingual, english)]
    pulled = (_pulled(half, words, entries, pull) for half, pull in zip(halves, PULLS, strict=True))
    table = np.concatenate(list(pulled), axis=1)
    table *= 127 / np.abs(table).max(axis=1, keepdims=True)
    np.save(VECTORS, table.round().astype(np.int8))
    WORDS.write_text("\n".join(words), encoding="utf-8")


def _vocabulary() -> list[str]:
    words: dict[str, None] = {}
    for language, count in COMMONEST.items():
        for word in map(fold, wordfreq.top_n_list(language, count)):
            if all(map(is_unspaced, word)):
                words |= dict.fromkeys([word, *word])
            elif word.isalpha() and not any(map(is_unspaced, word)):
                words[word] = None
    return list(words)


def _thesaurus() -> list[Entry]:
    lines = THESAURUS.read_text(encoding="utf-8").splitlines()
    sides = (fold(line).split("|") for line in lines if not line.startswith("#"))
    return [(names.split(), said.split()) for names, said in sides]


def _pulled(vectors: Floats, words: list[str], entries: list[Entry], pull: float) -> Floats:
    """Draw each word of the thesaurus towards the middle of its lines."""
    row = {word: at for at, word in enumerate(words)}
    shifts, lines = np.zeros_like(vectors), np.zeros((len(vectors), 1), np.float32)
    for names, said in entries:
        named, every = [row[word] for word in names], [row[word] for word in names + said]
        shifts[every] += unit(vectors[named].mean(0) + vectors[every].mean(0))
        lines[every] += 1
    return unit(vectors + pull * shifts / np.sqrt(lines.clip(1)))


def _encode(name: str, words: list[str]) -> Floats:
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
    lengths = [len(pieces) for pieces in tokenizer(words)["input_ids"]]
    order = np.argsort(lengths, kind="stable")
    vectors = np.zeros((len(words), model.config.hidden_size), np.float32)
    for start in range(0, len(words), BATCH):
        rows = order[start : start + BATCH]
        batch = tokenizer([words[row] for row in rows], padding=True, return_tensors="pt")
        with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
            states = model(**batch).last_hidden_state.float()
        vectors[rows] = (states * batch["attention_mask"][..., None]).sum(1).numpy()
    return unit(vectors)


def _reduced(vectors: Floats, is_english: Floats) -> Floats:
    """The main components, partly whitened, so that unrelated words have a cosine near 0."""
    centred = vectors.copy()
    for rows in (is_english, ~is_english):
        centred[rows] -= centred[rows].mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred)
    return unit(centred @ axes[:, -HALF:] / variances[-HALF:] ** 0.25)
