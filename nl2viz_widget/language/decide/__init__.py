"""Choose among the readings of a message, and say how sure the choice is.

`candidates` pools the grammar's reading with the learned reader's, `evidence` says what speaks for
each, and `confidence` makes that a probability. `asking` words the question back when none is sure.
"""
