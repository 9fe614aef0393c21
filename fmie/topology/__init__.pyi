from .load import load_topology as load_topology
from .options import TopologyOptions as TopologyOptions
from .reading import Reading as Reading
from .sources import bundled_topologies as bundled_topologies
from .sources import is_named as is_named
from .sources import source_files as source_files
from .topology import Topology as Topology
