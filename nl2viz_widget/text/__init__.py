"""Words: tokens, spellings, the lexicon and word vectors, for questions and names alike."""
