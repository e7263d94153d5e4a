"""The project's spiders. `engine` is the one that crawls the pool."""
