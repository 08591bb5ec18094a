"""The same simulated participants, sent through relylab and through oTree."""
