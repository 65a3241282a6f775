"""The corpus and the trainer of the learned reader. None of it is in the wheel."""
