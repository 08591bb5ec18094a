from stimuli.llm.advice import pages  # noqa: F401 (it registers a bank's tab)
