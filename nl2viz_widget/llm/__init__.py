"""The model client, its prompts, and the policy on what it may see."""
