from participants.prolific import pages, setup_pages, submission_pages  # noqa: F401 (registered)
