from .options import TopologyOptions as TopologyOptions
