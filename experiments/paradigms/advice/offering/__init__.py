"""When a block's advice is offered, and how a participant turns it away."""
