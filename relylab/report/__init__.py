"""Figures and tables for a paper, in one HTML file. See docs/report.md."""
