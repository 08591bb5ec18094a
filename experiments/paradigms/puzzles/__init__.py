from experiments.paradigms.puzzles.paradigm import Puzzles

__all__ = ["Puzzles"]
