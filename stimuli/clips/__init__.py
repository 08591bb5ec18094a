"""An item's audio or video."""

from stimuli.clips.columns import clip_columns, read_clips

__all__ = ["clip_columns", "read_clips"]
