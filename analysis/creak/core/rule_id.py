"""Rule identifiers, as settings, suppressions, bundles and output spell them."""

from enum import StrEnum


class RuleId(StrEnum):
    DEFECT_RISK = "defect-risk"
    OVERFLOW = "overflow"
    GOD_CLASS = "god-class"
    LONG_METHOD = "long-method"
    FEATURE_ENVY = "feature-envy"
    DATA_CLASS = "data-class"
