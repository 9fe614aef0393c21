"""The names of the models in a fit's table."""

FREQUENCY = "frequency"
RECENCY = "recency"
ACT_R = "ACT-R"
LAGGED_ACT_R = "ACT-R, lag"
ACT_R_CONTEXT = "ACT-R, lag, context"
CONTEXT = "baseline, context"
SHUFFLED_CONTEXT = "baseline, shuffled context"
FULL_NETWORK = "network, full coupling"
NETWORK = "network, fitted coupling"
SHUFFLED_NETWORK = "network, shuffled graph"

_PRIORS = {"uniform": "uniform", "pagerank": "PageRank"}


def paper(prior: str) -> str:
    return f"baseline, paper, {_PRIORS[prior]}"


def fitted(prior: str) -> str:
    return f"baseline, fitted, {_PRIORS[prior]}"


IN_ORDER = (
    FREQUENCY,
    RECENCY,
    ACT_R,
    LAGGED_ACT_R,
    ACT_R_CONTEXT,
    *map(paper, _PRIORS),
    *map(fitted, _PRIORS),
    CONTEXT,
    SHUFFLED_CONTEXT,
    FULL_NETWORK,
    NETWORK,
    SHUFFLED_NETWORK,
)
FITTED_NEED = (*map(fitted, _PRIORS), CONTEXT, FULL_NETWORK, NETWORK)
"""Those that may be put up against ACT-R."""
