"""Every rule, in report order."""

from creak.rules import data_class, defect_risk, feature_envy, god_class, long_method, overflow
from creak.rules.base import Rule

RULES: dict[str, Rule] = {
    module.RULE.id.value: module.RULE
    for module in (defect_risk, overflow, god_class, long_method, feature_envy, data_class)
}
OPTION_TYPES = {name: rule.option_type for name, rule in RULES.items()}
