"""Entries: AI names, manifests, file trees, dependencies, and the cache that holds them."""
