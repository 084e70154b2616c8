"""The examples of each page run in order, in a folder that `dotsrs demo` has filled."""

import re
import shlex
import shutil
import subprocess
from itertools import takewhile
from pathlib import Path

import pytest
from typer.main import get_command

from dotsrs._cli import main, make_app

ROOT = Path(__file__).resolve().parents[1]
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if EXAMPLE.search(page.read_text())]
PROGRAM = get_command(make_app())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo, tmp_path / "demo"))
    text, names = page.read_text(), {"__name__": "example"}
    for example in EXAMPLE.finditer(text):
        if example[1] == "python":
            lines_above = "\n" * text.count("\n", 0, example.start(2))  # so that a traceback points into the page
            exec(compile(lines_above + example[2], page, "exec"), names)
        else:
            for line in example[2].replace("\\\n", "").splitlines():
                run_line(line, needs_inputs=page.name == "tutorial.md")


def run_line(line, needs_inputs):
    """A call whose inputs the demo does not make is only parsed."""
    match list(takewhile(lambda word: word not in ("|", ">", "&&"), shlex.split(line, comments=True))):
        case ["mkdir" | "cp", *_] as words:
            subprocess.run(words, check=True)
        case ["dotsrs", name, *words] if not name.startswith("-") and "--help" not in words:
            command = PROGRAM.commands[name]
            given = command.make_context(name, list(words)).params
            values = [given[each.name] or () for each in command.params if each.param_type_name == "argument"]
            inputs = [path for value in values for path in (value if isinstance(value, tuple | list) else [value])]
            there = all(Path(path).exists() for path in inputs)
            assert there or not needs_inputs, line
            if inputs and there and not given["scheduler"]:
                with pytest.raises(SystemExit) as ending:
                    main([name, *words])
                assert not ending.value.code, line


def options_of(command):
    options = [each for each in command.params if each.param_type_name == "option"]
    return {spelling for option in options for spelling in (*option.opts, *option.secondary_opts)}


@pytest.mark.parametrize("name", ["dotsrs", *PROGRAM.commands])
def test_the_reference_has_the_options_of_each_command_and_no_others(name):
    sections = dict(re.findall(r"^## (.+)\n((?:(?!## ).*\n)*)", (ROOT / "docs/commands.md").read_text(), re.MULTILINE))
    if name == "dotsrs":
        command, text = PROGRAM, sections["Without a command"]
    else:
        command, text = PROGRAM.commands[name], sections[name] + sections["With every command"]
    first_cells = " ".join(re.findall(r"^\| `-[^|]*", text, re.MULTILINE))
    assert set(re.findall(r"`(-[\w-]+)", first_cells)) == options_of(command)
