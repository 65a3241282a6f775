"""Every kind of input becomes a `Graph`. What the user passed is never changed."""
