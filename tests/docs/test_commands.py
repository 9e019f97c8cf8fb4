"""The commands and options in the manual are those of the program."""

import re
import shlex

import typer

from accessctl.cli.app import app
from tests.docs.manual import PAGES, ROOT

PROGRAM = typer.main.get_command(app)
OF_CTL = {"test", "check", "install", "rollback"}
INSTALLERS_OPTIONS = set(re.findall(r'"(--[\w-]+)"', (ROOT / "installer/__main__.py").read_text()))
OTHER_PROGRAMS_OPTIONS = {"--cacert", "--createrole"}
NAMES_OF_ALARMS = {"alerts to NAME"}


def subcommands(command):
    return getattr(command, "commands", {})


def options_of(command):
    return {"--help"} | {name for each in command.params for name in (*each.opts, *each.secondary_opts)}


def all_commands(command=PROGRAM, path=()):
    yield path, command
    for name, below in subcommands(command).items():
        yield from all_commands(below, (*path, name))


def command_lines(page):
    """What follows the program's name in examples and in code, and code that starts with a command."""
    lines = [line for text in page.examples("sh") for line in text.replace("\\\n", " ").splitlines()]
    for line in lines + page.spans:
        if found := re.search(
            r"(?:^\s*|sudo |\$\(|[|&] |=\S+ |\.venv/bin/)(?:accessctl|\./ctl) ([^|>)#]*)", line
        ):
            yield [word.strip("[]") for word in shlex.split(found[1])]
    for span in page.spans:
        if span.split()[0] in subcommands(PROGRAM) and " = " not in span and span not in NAMES_OF_ALARMS:
            yield shlex.split(span)


def follow(words):
    """The command that these words run, and those of them that it would not know."""
    command, path, unknown, words = PROGRAM, (), [], iter(words)
    for word in words:
        if word.startswith("--"):
            unknown += [] if word.partition("=")[0] in options_of(command) else [word]
            if word == "--site":
                next(words)
        elif word in subcommands(command):
            command, path = subcommands(command)[word], (*path, word)
        elif not path and word in OF_CTL:
            options = (rest for rest in words if rest.startswith("--") and word != "test")
            return (word,), [option for option in options if option not in INSTALLERS_OPTIONS]
        elif subcommands(command) and word.islower():
            return path, [word]
    return path, unknown


def test_a_mistyped_command_or_option_is_noticed():
    assert follow(["--site", "here", "door", "mode", "shadow", "--door", "front"]) == (("door", "mode"), [])
    assert follow(["door", "made", "shadow"]) == (("door",), ["made"])
    assert follow(["door", "list", "--door", "front"]) == (("door", "list"), ["--door"])
    assert follow(["install", "--wan"]) == (("install",), ["--wan"])


def test_every_command_in_the_manual_exists_with_its_options():
    lines = [(page.name, words) for page in PAGES.values() for words in command_lines(page)]
    assert [f"{name}: {' '.join(words)}" for name, words in lines if follow(words)[1]] == []


def test_every_option_that_stands_alone_belongs_to_some_command():
    known = INSTALLERS_OPTIONS.union(
        OTHER_PROGRAMS_OPTIONS, *(options_of(command) for _, command in all_commands())
    )
    named = [(p.name, re.match(r"--[\w-]+", span)) for p in PAGES.values() for span in p.spans]
    assert [f"{name}: {option[0]}" for name, option in named if option and option[0] not in known] == []


def test_every_command_is_in_the_manual():
    shown = {follow(words)[0] for page in PAGES.values() for words in command_lines(page)}
    leaves = {path for path, command in all_commands() if not subcommands(command)}
    assert sorted(" ".join(path) for path in leaves - shown) == []
