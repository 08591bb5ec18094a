"""A language model as the subject: its metacognition on a bank, beside people's."""
