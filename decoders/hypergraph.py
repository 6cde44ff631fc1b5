"""The `hypergraph` system."""

from decoders.published.system import PublishedGenerator

HypergraphSystem = PublishedGenerator
