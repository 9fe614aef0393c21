"""What both ways of computing need share: vector arithmetic, collocation and quadrature."""
