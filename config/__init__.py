"""Settings, routes, servers and the `relylab` command."""
