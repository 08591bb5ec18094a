"""What participants can always do: keep their consent, leave and withdraw."""
