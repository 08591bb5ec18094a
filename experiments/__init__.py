"""What a study is: its file, its frozen versions, and the engine that plays one."""
