from experiments.paradigms.expert_labels.paradigm import ExpertLabels

__all__ = ["ExpertLabels"]
