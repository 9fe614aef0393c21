"""The meeting process: its rates, rules and sources of uses, and the simulation that runs them."""
