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
SHUFFLED_USES = "network, shuffled uses"

PRIORS = {"uniform": "uniform", "pagerank": "PageRank", "weights": "given weights"}
"""Each `memory.prior_kind`, as the table spells it. The last is tried only if the scenario gives weights."""


def paper(prior: str) -> str:
    """The baseline with Anderson & Milson's parameters."""
    return f"baseline, paper, {PRIORS[prior]}"


def fitted(prior: str) -> str:
    """The baseline with fitted parameters."""
    return f"baseline, fitted, {PRIORS[prior]}"


IN_ORDER = (
    FREQUENCY,
    RECENCY,
    ACT_R,
    LAGGED_ACT_R,
    ACT_R_CONTEXT,
    *map(paper, PRIORS),
    *map(fitted, PRIORS),
    CONTEXT,
    SHUFFLED_CONTEXT,
    FULL_NETWORK,
    NETWORK,
    SHUFFLED_NETWORK,
    SHUFFLED_USES,
)
CONTROLS = SHUFFLED_CONTEXT, SHUFFLED_NETWORK, SHUFFLED_USES
FITTED_NEED = (*map(fitted, PRIORS), CONTEXT, FULL_NETWORK, NETWORK)
"""Those that may be put up against ACT-R."""
