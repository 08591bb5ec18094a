"""From the YAML that a researcher writes to the design that the engine plays."""
