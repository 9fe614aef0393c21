"""The environment `need`, which closes the loop: `source` thins the `candidates` that lie under a `bound`."""

from fmie.process.sources.need.source import Need as Need
