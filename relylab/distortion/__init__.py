"""Whether rewriting changes how sure a text sounds. See docs/distortion.md."""
