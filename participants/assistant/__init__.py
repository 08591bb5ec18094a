"""What researchers see of participants' chats with a language model."""
