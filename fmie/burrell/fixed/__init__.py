"""Need for short histories, many at a time, on quadrature rules that are fixed beforehand."""
