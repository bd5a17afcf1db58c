"""Analysis of files on disk: discovery, settings, history, caching and parallelism."""
