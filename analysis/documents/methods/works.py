"""The works that a Method can cite. A detail that couldn't be confirmed is left out."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Work:
    key: str
    authors: tuple[str, ...]
    year: int
    title: str
    venue: str = ""
    volume: str = ""
    pages: str = ""
    doi: str = ""
    arxiv: str = ""
    in_journal: bool = False
    """For an article whose volume isn't known."""

    @property
    def kind(self) -> Literal["article", "inproceedings", "misc"]:
        if self.volume or self.in_journal:
            return "article"
        return "inproceedings" if self.venue else "misc"

    @property
    def link(self) -> str:
        if self.arxiv:
            return f"https://arxiv.org/abs/{self.arxiv}"
        return f"https://doi.org/{self.doi}" if self.doi else ""

    def names(self, joined_by: str = "&") -> str:
        names = [author.partition(",")[0] for author in self.authors]
        return f"{names[0]} et al." if len(names) > 2 else f" {joined_by} ".join(names)


JUDGE_ADVISER = Work(
    "sniezek1995cueing",
    ("Sniezek, J. A.", "Buckley, T."),
    1995,
    "Cueing and cognitive conflict in judge-advisor decision making",
    "Organizational Behavior and Human Decision Processes",
    "62",
    "159–174",
    doi="10.1006/obhd.1995.1040",
)
CALIBRATION_GAP = Work(
    "steyvers2025what",
    (
        *("Steyvers, M.", "Tejeda, H.", "Kumar, A.", "Belem, C.", "Karny, S.", "Hu, X."),
        *("Mayer, L. W.", "Smyth, P."),
    ),
    2025,
    "What large language models know and what people think they know",
    "Nature Machine Intelligence",
    "7",
    "221–231",
    doi="10.1038/s42256-024-00976-7",
)
TEAMMATES = Work(
    "mayer2026human",
    (
        *("Mayer, L. W.", "Karny, S.", "Ayoub, J.", "Song, M.", "Tian, D."),
        *("Moradi-Pari, E.", "Steyvers, M."),
    ),
    2026,
    "Human–AI collaboration: Trade-offs between performance and preferences",
    "Cognitive Research: Principles and Implications",
    "11",
    "18",
    doi="10.1186/s41235-026-00713-1",
)
PROSOCIAL_STATES = Work(
    "zahedi2026strategic",
    ("Zahedi, Z.", "Hu, X.", "Mehrotra, S.", "Steyvers, M.", "Akash, K."),
    2026,
    "Strategic shaping of human prosociality: A latent-state POMDP framework",
    "IEEE Robotics and Automation Letters",
    doi="10.1109/LRA.2026.3668141",
    in_journal=True,
)
ADVICE_TIMING = Work(
    "steyvers2025when",
    ("Steyvers, M.", "Mayer, L."),
    2025,
    "When not to help: Planning for lasting human-AI collaboration",
    arxiv="2508.01837",
)
SENSITIVITY = Work(
    "li2025beyond",
    ("Li, Z.", "Steyvers, M."),
    2025,
    "Beyond accuracy: How AI metacognitive sensitivity improves AI-assisted decision making",
    arxiv="2507.22365",
)
RECALIBRATION = Work(
    "li2026learning",
    ("Li, Z.", "Steyvers, M."),
    2026,
    "Learning to trust: How humans mentally recalibrate AI confidence signals",
    arxiv="2603.22634",
)
PUZZLES = Work(
    "wu2026assistance",
    ("Wu, S.", "Belem, C. G.", "Fu, S.", "Steyvers, M.", "Smyth, P."),
    2026,
    "How AI assistance affects human skill development: A study of learning with logic puzzles",
    "HCOMP 2026",
    doi="10.1145/3834580.3838741",
)
INFORMATIVENESS = Work(
    "wu2026impact",
    ("Wu, S.", "Yao, H.", "Belém, C.", "Fu, S.", "Steyvers, M.", "Smyth, P."),
    2026,
    "The impact of AI usage and informativeness on skill development in logical reasoning",
    "Proceedings of the 5th International Conference on Hybrid Human-Artificial Intelligence",
    pages="145–159",
    doi="10.3233/FAIA260500",
)
CERTAINTY = Work(
    "belem2026may",
    ("Belem, C. G.", "Wu, S.", "Yao, H.", "Steyvers, M.", "Singh, S.", "Smyth, P."),
    2026,
    "From “may” to “is”: Certainty distortion in language model rewriting",
    arxiv="2606.07951",
)
EXPERTS = Work(
    "kelly2025bayesian",
    ("Kelly, M.", "Boyd, A.", "Showalter, S.", "Steyvers, M.", "Smyth, P."),
    2025,
    "Bayesian inference for correlated human experts and classifiers",
    "International Conference on Machine Learning",
    arxiv="2506.05636",
)
WEIGHT_OF_ADVICE = Work(
    "logg2019algorithm",
    ("Logg, J. M.", "Minson, J. A.", "Moore, D. A."),
    2019,
    "Algorithm appreciation: People prefer algorithmic to human judgment",
    "Organizational Behavior and Human Decision Processes",
    "151",
    "90–103",
    doi="10.1016/j.obhdp.2018.12.005",
)
APPROPRIATE_RELIANCE = Work(
    "schemmer2023appropriate",
    ("Schemmer, M.", "Kühl, N.", "Benz, C.", "Bartos, A.", "Satzger, G."),
    2023,
    "Appropriate reliance on AI advice: Conceptualization and the effect of explanations",
    "Proceedings of the 28th International Conference on Intelligent User Interfaces",
    pages="410–422",
    doi="10.1145/3581641.3584066",
)
BRIER = Work(
    "brier1950verification",
    ("Brier, G. W.",),
    1950,
    "Verification of forecasts expressed in terms of probability",
    "Monthly Weather Review",
    "78",
    "1–3",
)
ALPHA = Work(
    "cronbach1951coefficient",
    ("Cronbach, L. J.",),
    1951,
    "Coefficient alpha and the internal structure of tests",
    "Psychometrika",
    "16",
    "297–334",
    doi="10.1007/BF02310555",
)
LATIN_SQUARE = Work(
    "williams1949experimental",
    ("Williams, E. J.",),
    1949,
    "Experimental designs balanced for the estimation of residual effects of treatments",
    "Australian Journal of Scientific Research, Series A",
    "2",
    "149–168",
    doi="10.1071/CH9490149",
)
TWO_WAY_CLUSTERING = Work(
    "cameron2011robust",
    ("Cameron, A. C.", "Gelbach, J. B.", "Miller, D. L."),
    2011,
    "Robust inference with multiway clustering",
    "Journal of Business & Economic Statistics",
    "29",
    "238–249",
    doi="10.1198/jbes.2010.07136",
)
HOLM = Work(
    "holm1979simple",
    ("Holm, S.",),
    1979,
    "A simple sequentially rejective multiple test procedure",
    "Scandinavian Journal of Statistics",
    "6",
    "65–70",
)
