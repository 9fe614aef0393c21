"""One reader for each way in which a graph is kept in a file."""
