"""Need for long or surprising histories, one at a time, on grids that follow the posterior."""
