"""Timing policies: each decides, trial by trial, whether a block's advice is offered."""
