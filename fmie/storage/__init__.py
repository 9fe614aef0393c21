"""How any result is recorded on disk: its provenance, its NetCDF file, and a folder that appears whole."""
