"""Link the words of a message to the tables, columns and values that they may name."""
