"""The science as a plain library. It needs no Django."""
