"""Classify commit subjects. Patterns compile on first use, since a cached run needs none."""

import re

_ISSUE = r"\b[A-Za-z][A-Za-z0-9]+-\d+\b|#\d+"
# Issue keys, bracketed tags and emoji may precede a Conventional Commits type or "Revert".
_PREFIX = r"(?:\[[^\]]*+\]|:\w++:|[a-z][a-z0-9]++-\d++|#\d++|\W)*+"
_FIX_TYPE = r"(?:bug|hot)?fix|revert"
_OTHER_TYPE = r"feat|feature|docs?|style|refactor|perf|tests?|build|ci|chore"
_CONVENTIONAL = (
    rf"(?i){_PREFIX}(?:(?P<fix>{_FIX_TYPE})|{_OTHER_TYPE}) ?(?:\([^)]*+\))?!? ?[:\uff1a]"
)
_REVERT = rf"(?i){_PREFIX}(?:[\w./-]++: )?(?:partial(?:ly)? )?revert(?:s|ed|ing)?\b"

# With ASCII word boundaries, an English word is found next to Chinese or Japanese text.
_FIX = r"(?ai)\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|defects?|regressions?)\b"
# A failure or its remedy. benchmarks/fix_detector.py measures precision and recall.
_SYMPTOM = (
    r"(?ai)\b(?:crash\w*|npes?|oome?|nullpointer\w*|\w*e(?:xception|rror)s?|throw[sn]|leak\w*|"
    r"fail(?:s|ed|ing|ures?)?|broken?|wrong(?:ly)?|incorrect(?:ly)?|deadlock\w*|races?|corrupt\w*|"
    r"hang(?:s|ing)?|stuck|stale|los(?:t|s|es?)|overflows?|infinite|negative|invalid|null|"
    r"inconsistent|unexpected\w*|ignore[sd]|never|still|sometimes|twice|forever|caus(?:es|ing)|"
    r"(?:is|are|was|were|does|did|will|wo|should|can?) ?n[o'\u2019]?t|not \w+(?:ed|ing)|unable|"
    r"may|might|could|prevents?|handle|ensures?|respect|honou?r|correct(?:ly|ed)?|properly)\b"
)
# After one of these verbs, a symptom is only the topic of a feature or a cleanup.
_NON_FIX_VERB = (
    rf"(?i){_PREFIX}(?:[\w./-]++: )?(?:add|allow|support|implement|introduce|provide|expose|enable|"
    r"improve|optimi[sz]e|refactor|rename|remove|move|clean|tidy|simplify|replace|deprecate|"
    r"upgrade|bump|document|clarify|log|test)(?:s|e?d)?\b"
)
_COSMETIC = (
    r"(?ai)\b(?:typos?|spelling|javadocs?|checkstyle|spotless|lint|whitespace|indentation|"
    r"formatting|imports|licen[cs]e headers?|(?:compiler?|build) warnings?|(?:find|spot)bugs|"
    r"error ?prone)\b"
)
# Each alternative is lowercase, and none is an English word.
_FIX_WORDS = (
    r"corrig(?:e|es|en|er|ir|i|iu|i[oó]|id[oa]s?|ie?ndo|ée?s?)",  # Spanish, Portuguese, French
    r"correg(?:ir|í|id[oa]s?)|correcci[oó]n(?:es)?|arregl\w+|solucion(?:a|ar|ad[oa]s?)",  # Spanish
    r"corre[cç]{1,2}(?:[aã]o|[oõ]es)|consert(?:a|o|ar|ad[oa]s?|ando)",  # Portuguese
    r"correctifs?|corrections? (?:de|du|des|d(?=['\u2019]))|répar\w+|bogues?|résout|résolue?s?",
    r"behoben|beheb\w+|fehlerbehebung\w*|korrigier\w*|\w*korrektur\w*|reparier\w+|gefixt",  # German
    r"corrett[oa]|corregg[ei]|correzion[ei]|risolt[oa]",  # Italian
    r"napraw\w*|poprawk[ai]",  # Polish
    r"исправ\w+|почин\w+|устран\w+|(?:по|за|баг|хот)?фикс(?:ы|ил\w*)?|баг(?:и|а|ов)?|откат\w*",  # noqa: RUF001
)
_FIX_SUBSTRINGS = (
    r"修复|修復|修正|缺陷|崩溃|崩潰|空指针|解[决決].{0,40}(?:问题|問題|异常|错误|报错)",  # Chinese
    r"バグ|不具合|クラッシュ|(?<!見)直[すし]",  # Japanese
    r"(?<!디)버그|픽스|고침|고쳤|(?:오류|에러|문제|결함|예외).{0,40}(?:수정|해결)",  # Korean
)
_TRANSLATED_FIX = rf"\b(?:{'|'.join(_FIX_WORDS)})\b|{'|'.join(_FIX_SUBSTRINGS)}"
_TRANSLATED_COSMETIC = (
    r"错别字|錯別字|错字|拼写|注释|註釋|缩进|誤字|タイポ|インデント|오타|주석|опечат|орфограф|"
    r"форматирован|ortogr[aá]f|tipogr[aá]f|digitação|formatação|tippfehler|rechtschreib|"
    r"formatierung|coquille|de frappe|orthographe|formatage|refus[oi]\b|literówk"
)


def is_fix_subject(subject: str) -> bool:
    """A Conventional Commits type takes precedence over reverts and fix keywords."""
    if match := re.match(_CONVENTIONAL, subject):
        return match["fix"] is not None
    if re.match(_REVERT, subject):
        return True
    lowercase = subject.lower()
    if not (
        re.search(_FIX, subject)
        or (re.search(_SYMPTOM, subject) and not re.match(_NON_FIX_VERB, subject))
        or re.search(_TRANSLATED_FIX, lowercase)
    ):
        return False
    return not (re.search(_COSMETIC, subject) or re.search(_TRANSLATED_COSMETIC, lowercase))


def has_issue_reference(subject: str) -> bool:
    return bool(re.search(_ISSUE, subject))
