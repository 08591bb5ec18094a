"""A production installation on this machine, in plain processes, and a light client for it."""
