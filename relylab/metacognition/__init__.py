"""How well a language model knows when it is right. See docs/metacognition-measures.md."""
