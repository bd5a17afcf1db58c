"""The values published in the defect study."""

import pandas as pd

from creak.encoding.spec import STRATEGIES

TOTALS = {"source": "paper", "releases": 24, "classes": 16_237, "defective": 2_522}
CODEBERT, CODET5, GRAPHCODEBERT = "codebert-base", "codet5-base", "graphcodebert-base"
_ROBERTA, _T5 = "paper: CodeBERT and GraphCodeBERT", "paper: CodeT5"

COVERAGE = pd.DataFrame(
    [
        (_ROBERTA, 522, 1394.3, 3084, 5114.2, 13_494, 50.7, 3.31),
        (_T5, 349, 860.5, 1929.8, 3062.2, 7946, 39.0, 2.29),
    ],
    columns=["tokenizer", "median", "mean", "Q90", "Q95", "Q99", "overflow %", "mean chunks"],
)
ASSOCIATION = pd.DataFrame(
    {
        "tokenizer": [_ROBERTA, _T5],
        "defective: median": [1343, 852.5],
        "clean: median": [435, 291],
        "defective: overflow %": [76.9, 66.4],
        "clean: overflow %": [45.9, 33.9],
        "odds ratio": [3.93, 3.84],
        "Fisher p": [1.35e-188, 3.55e-202],
    }
)
GRADES = pd.DataFrame(
    [(_ROBERTA, 7.3, 15.5, 21.6, 34.3), (_T5, 8.6, 19.5, 28.2, 37.6)],
    columns=["tokenizer", "none", "mild", "moderate", "severe"],
)
CONTROLLED = pd.DataFrame(
    [
        (_ROBERTA, "overflow", 1.325, 1.126, 1.558, 6.87e-4),
        (_ROBERTA, "severe", 2.266, 1.709, 3.005, 1.35e-8),
        (_T5, "overflow", 1.333, 1.143, 1.556, 2.59e-4),
        (_T5, "severe", 1.644, 1.246, 2.167, 4.31e-4),
    ],
    columns=["tokenizer", "predictor", "odds ratio", "95% from", "95% to", "Wald p"],
)

_FROZEN = {
    CODEBERT: (0.298, 0.240, 0.286, 0.307, 0.315, 0.129),
    CODET5: (0.291, 0.258, 0.272, 0.309, 0.284, 0.295),
    GRAPHCODEBERT: (0.283, 0.255, 0.256, 0.286, 0.292, 0.245),
}
# Mean MCC over the 11 splits, by family, encoder and variant.
MCC: dict[tuple[str, str, str], float] = {
    ("metrics", "", "Logistic Regression"): 0.397,
    ("metrics", "", "Random Forest"): 0.451,
    ("metrics", "", "XGBoost"): 0.439,
    ("metrics", "", "selected on validation"): 0.443,
    ("control", "", "LOC only"): 0.313,
    ("control", CODEBERT, "tokens only"): 0.302,
    **{
        ("frozen", encoder, strategy): mcc
        for encoder, row in _FROZEN.items()
        for strategy, mcc in zip(STRATEGIES, row, strict=True)
    },
    ("early linear", CODEBERT, "chunk-max"): 0.372,
    ("early linear without LOC", CODEBERT, "chunk-max"): 0.368,
    ("late", GRAPHCODEBERT, "chunk-mean"): 0.459,
    ("fine-tuned", CODEBERT, "first-window"): 0.358,
    ("fine-tuned", CODET5, "first-window"): 0.364,
    ("fine-tuned", GRAPHCODEBERT, "first-window"): 0.375,
    ("comments kept", CODEBERT, "first-window"): 0.299,
    ("comments kept", CODET5, "first-window"): 0.283,
    ("comments kept", GRAPHCODEBERT, "first-window"): 0.299,
    ("data flow", GRAPHCODEBERT, "510 tokens"): 0.283,
    ("data flow", GRAPHCODEBERT, "382 tokens"): 0.295,
    ("data flow", GRAPHCODEBERT, "382 tokens + 128 nodes"): 0.244,
}
MEAN_METRIC_WEIGHT = 0.811

# Seconds on Lucene-1, with a GPU for the encoders.
COST = {
    "Logistic Regression": 0.088,
    "Random Forest": 0.552,
    "XGBoost": 0.138,
    "first-window extraction": 31.098,
    "chunk encoding": 96.070,
    "frozen classifier": 0.129,
    "chunk pooling": 0.013,
    "chunk attention": 1.216,
    "early fusion": 0.164,
    "late fusion": 1.442,
    "fine-tuning": 153.077,
}
