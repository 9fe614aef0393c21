"""Fits of the model and its rivals to people's data. Each kind of data has a package; these only compute."""
