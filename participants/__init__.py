"""Who takes part: entry, assignment, runs, the event log and bots."""
