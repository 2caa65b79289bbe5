"""Tables as people save them: labels, URL lists and manifests."""
