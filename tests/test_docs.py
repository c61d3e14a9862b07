"""The manual against the product."""

import re
from pathlib import Path

import pytest

from sc2bot.agents.registry import AGENTS
from sc2bot.cli.main import COMMANDS, main
from sc2bot.settings.env import EnvSettings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("maps/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_gymnasium_example_samples_a_batch_under_its_masks():
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/environments.md").read_text("utf-8"), re.S)
    exec(example, names := {})
    assert names["info"]["action_mask"][range(64), names["actions"]].all()


@pytest.mark.parametrize("command", COMMANDS)
def test_the_page_of_commands_lists_the_flags_that_each_has(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    offered = set(re.findall(r"^  --(\w+)", capsys.readouterr().out, re.MULTILINE))
    page = (ROOT / "docs/commands.md").read_text("utf-8")
    part = re.search(rf"^## {command}\n[^#]*(#[^#]+)*", page, re.MULTILINE)
    part = part or re.search(rf"^\| `{command}\b.*", page, re.MULTILINE)
    listed = set(re.findall(r"`--(\w+)`", part[0]))
    groups = [EnvSettings, *(kind.settings for kind in AGENTS.values())]
    settings = {name for group in groups for name in group.model_fields}
    assert offered - settings <= listed <= offered
