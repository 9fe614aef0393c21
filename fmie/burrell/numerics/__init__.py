"""The numerical tools of the need core: vector arithmetic, collocation and quadrature."""
