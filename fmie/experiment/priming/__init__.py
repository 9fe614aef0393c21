"""How priming is measured in a run: at times of its own, on split replicates, and against unrelated uses."""
