import pytest

from creak.history.subjects import is_fix_subject


@pytest.mark.parametrize(
    "subject",
    [
        "fix(parser): accept empty input",
        "fix!: formatting of dates",
        "[SHOP-1] Fix: totals",
        "SHOP-12 NPE when the cart is empty",
        "parser: fix NPE",
        "SHOP-4 The total is not updated after a refund",
        "Discounts aren't applied",
        "Cannot open an empty cart",
        "The cart won\u2019t load",
        "IllegalStateException at checkout",
        "Handle empty carts (#12)",
        "Prevent duplicate orders",
        "Round totals correctly",
        "Add a null check to fix the cart",
        "Address is lost at checkout",
        'Revert "feat: add a page"',
        "SHOP-3. Revert the new cache",
        "revert: the new cache",
        "修复登录问题",
        "解决空列表导致的异常",
        "处理登录bug",
        "ログインの不具合を直す",
        "로그인 오류 수정",
        "Исправлена ошибка входа",
        "Corrige el cálculo del total",
        "Arreglado el inicio de sesión",
        "Correção do cálculo",
        "Fehler beim Speichern behoben",
        "Correction du calcul",
        "Corrigé le calcul",
        "Risolto il calcolo",
        "Naprawiono logowanie",
    ],
)
def test_is_a_fix(subject):
    assert is_fix_subject(subject)


@pytest.mark.parametrize(
    "subject",
    [
        "Add a prefix and a test fixture",
        "Fix Javadoc",
        "Add debug output",
        "Add a test for the crash",
        "[SHOP-5] cart: Improved error messages",
        "SHOP-6: Rename CartException",
        "Allow negative quantities",
        "Avoid an allocation in the parser",
        "Send a notification to the handler",
        "Fix SpotBugs findings",
        "feat: add failure page",
        "SHOP-12: test(cart): cover the crash",
        "✨ feat!: report leaks",
        "chore: fix the release script",
        "Add a revert button",
        "Add error correction codes",
        "Add a corrigendum",
        "Support the conservative mode",
        "Add the Bogus scheme",
        "新增登录页面",
        "修复错别字",
        "デバッグ出力を追加",
        "設計の見直し",
        "디버그 로그 추가",
        "Добавлен фиксированный багаж",
        "Исправлена опечатка",
        "Fehlerseite hinzugefügt",
        "Tippfehler behoben",
    ],
)
def test_is_not_a_fix(subject):
    assert not is_fix_subject(subject)
