"""One replicate, steered in a browser. Only `page`, `app` and `server` need the extra `viz`."""
