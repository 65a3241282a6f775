"""What every layer shares: errors, settings, events, tools and the turn."""
