"""Tags for participants' pages."""
