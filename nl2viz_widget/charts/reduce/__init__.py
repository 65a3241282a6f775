"""Large results made small in the engine, without hiding what a reader would look for."""
