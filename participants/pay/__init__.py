"""The ledger: what each person is owed, and whether they got it."""
