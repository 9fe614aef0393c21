"""The links that a result holds: those of the start and, where links learn, those of the end."""

import xarray as xr
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fmie.results.provenance import check_whole, scenario_of
from fmie.scenario.rules import properties_of
from fmie.support.errors import InputError
from fmie.topology.assemble import assemble
from fmie.topology.links import Links
from fmie.topology.options import TopologyOptions
from fmie.topology.reading import Reading
from fmie.topology.topology import Topology

ONE_WAY = (
    "Under this rule only the caller changes, and in the matrix some memories have no chain of calls to "
    "others in their component, so consensus need never come."
)


def starting_links(result: xr.Dataset) -> sparse.csr_array:
    """The symmetric weights of the graph or, in a run on `meetings.matrix`, N."""
    ends, shape = (result["link_source"].values, result["link_target"].values), (result.sizes["memory"],) * 2
    names = ("link_rate", "link_rate_back") if "link_rate" in result else ("link_weight", "link_weight")
    forth, back = (sparse.csr_array((result[name].values, ends), shape) for name in names)
    return (forth + back.T).tocsr()


def is_one_way(result: xr.Dataset) -> bool:
    """Whether a run on a matrix starts with linked memories of which one can never hear from the other."""
    if "link_rate" not in result or not properties_of(scenario_of(result).meetings.rule).one_way:
        return False
    circles = connected_components(starting_links(result), connection="strong", return_labels=False)
    return bool(circles > result["component"].max() + 1)


def final_topology(result: xr.Dataset, *, learned_only: bool = False) -> Topology:
    """The graph at the end of the first replicate of a run with `meetings.learning`.

    Parameters
    ----------
    result : xarray.Dataset
        From `fmie.run` or `fmie.open_result`.
    learned_only : bool, optional
        Whether to leave out the weight that the links started with.

    Returns
    -------
    Topology
        To `save`, convert `to_networkx`, or give as a `topology.source`. After a run on `meetings.matrix`
        its directed `links` are N, and it can be given as that.

    Examples
    --------
    >>> import fmie
    >>> script = [{"memory": "cat", "time": 0}, {"memory": "dog", "time": 1}]
    >>> result = fmie.run({"uses": {"script": script}, "meetings": {"learning": 0.5}})
    >>> fmie.final_topology(result).to_networkx().edges["cat", "dog"]
    {'weight': 0.5}
    """
    if not isinstance(result, xr.Dataset) or "final_link_source" not in result:
        raise InputError("Only a whole result of a run with meetings.learning above 0 has final links.")
    check_whole(result, some_times=True)
    source, target, weight = (
        result[f"final_link_{name}"].values
        for name in ("source", "target", "learned" if learned_only else "weight")
    )
    reading = Reading("the links at the end of a run", "a result", weights="as meetings used them")
    links = Links(result["memory"].values.tolist(), source, target, weight, reading, "link_rate" in result)
    return assemble(links, TopologyOptions.checked({"damping": scenario_of(result).topology.damping}))
