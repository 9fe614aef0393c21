"""What a result holds, how it was made, and its NetCDF file."""
