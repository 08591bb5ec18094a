from participants.pay import pages, payout_pages, person_pages  # noqa: F401 (registered)
