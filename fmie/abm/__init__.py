"""Mesa's face on one replicate: the model, its agents, and its saved file."""
