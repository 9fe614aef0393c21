"""The compiled parts of first passage. `fmie.process.passage` has the method, and puts them together."""
