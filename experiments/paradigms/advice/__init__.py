from experiments.paradigms.advice.paradigm import AdviceTrials

__all__ = ["AdviceTrials"]
