"""Run by a Python that has SpreadPy: print the CPU seconds a prime for so many steps on a list of links."""

import sys
import time

import networkx as nx
import numpy as np
from SpreadPy.Models.models import BaseSpreading

links, primes, steps = np.load(sys.argv[1]), np.load(sys.argv[2]).tolist(), int(sys.argv[3])
graph = nx.Graph(links.tolist())
model = BaseSpreading(graph, retention=0.5, decay=0, suppress=0)
model.iteration()  # its first call only reports the start
start = time.process_time()
for prime in primes:
    model.status = dict.fromkeys(graph, 0) | {prime: 100}
    for _ in range(steps):
        model.iteration()
print((time.process_time() - start) / len(primes))
