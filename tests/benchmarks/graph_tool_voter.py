"""Print graph-tool's voter updates per second. It runs in graph-tool's own environment, without fmie."""

import sys
import time

import graph_tool
import numpy as np
from graph_tool.dynamics import VoterState

links, updates, repeats = np.load(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
graph_tool.openmp_set_num_threads(1)
graph_tool.seed_rng(1)
graph = graph_tool.Graph(directed=False)
graph.add_edge_list(links)

times = []
for _ in range(repeats):
    state = VoterState(graph, q=2)
    state.iterate_async(niter=1000)
    start = time.process_time()
    state.iterate_async(niter=updates)
    times.append(time.process_time() - start)
print(updates / min(times))
