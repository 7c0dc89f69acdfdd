import inspect
import re

from altext.pool import STOPPING_RULES, STRATEGIES
from altext_services.cli.flags import PoolFlags
from tests.harness import ROOT

PAGE = (ROOT / "docs" / "pool.md").read_text(encoding="utf-8")


def test_the_page_and_the_help_name_every_strategy_and_rule():
    assert [name for name in (*STRATEGIES, *STOPPING_RULES) if f"`{name}" not in PAGE] == []
    assert [name for name in STRATEGIES if name not in inspect.getsource(PoolFlags)] == []


def test_the_python_examples_run(capsys):
    for example in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(example, {})
    predicted, picked = capsys.readouterr().out.splitlines()
    assert predicted == "['positive']"
    assert len(picked.strip("[] ").split()) == 5
