"""Where SQL runs: one class for each kind of place."""
