"""The typed query, and the SQL and the sentence that are made from it."""
