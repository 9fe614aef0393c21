"""The closed loop, slowly: every point under the crudest bound is judged by a need computed from scratch."""

import math
from itertools import count

from process import twin

from fmie.process.kernel.draws import Stream, stream_keys


def bits(key, counter):
    z = (key + counter * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def uniform(key, counter):
    return ((bits(key, counter) >> 12) + 0.5) / 2**52


def points(key, mean, age, end, strips=5):
    """The times and heights of one memory's points, up to 2**strips times its prior mean."""
    for strip in range(strips):
        width = 2 * mean * 2 ** max(strip - 1, 0)
        for cell in range(math.ceil((end + age) * width)):
            stream, place = bits(bits(key, strip), cell), 0
            for draw in count(0, 2):
                place -= math.log(uniform(stream, draw))
                if place >= 1:
                    break
                yield (cell + place) / width - age, width * (bool(strip) + uniform(stream, draw + 1))


def closed_twin(scenario, meetings, given, replicate=0):
    """A Twin that holds the `given` uses and those that need caused."""
    graph, memory, how = scenario.topology.source, scenario.memory, scenario.meetings
    b, begin = twin.prior_rates(graph, memory.b), 0 if memory.start else -memory.age
    key = int(stream_keys(scenario.seed, range(replicate, replicate + 1), Stream.USES)[0])
    end = min(scenario.duration, scenario.uses.until or math.inf)
    candidates = sorted(
        (time, height, name)
        for number, name in enumerate(graph)
        for time, height in points(bits(key, number), 2 / b[name], memory.age, end)
        if begin < time <= end
    )
    uses = list(given)
    played = twin.Twin(graph, meetings, uses, how.rule, memory.age)
    for time, height, name in candidates:
        known = [kind for when, _, kind in played.histories[name] if when <= time]
        used = len(known) if how.adoption == "use" else known.count("use")
        assert used < 30, "more strips are needed"
        if height < (2 + used) / b[name] and height < played.need(
            name, time, b[name], how.adoption, how.coupling
        ):
            uses.append((time, name))
            played = twin.Twin(graph, meetings, uses, how.rule, memory.age)
    played.uses = sorted(uses)
    return played
