from experiments.paradigms.survey.paradigm import Survey

__all__ = ["Survey"]
