"""Commands, flags and Python signatures that users have been given stay. More may come.

A line of `public_surface.txt` has a name, and words for the ways to use it: `needs:2` for the arguments that
cannot be left out, `1:time` for one by its place, `time=` or `--bind=` for one by its name, and `--json` for
a switch. Add to the file what a release adds, and take nothing out.
"""

import inspect
from pathlib import Path

import brainhost
from brainhost.cli.install import Engine
from brainhost.examples import example_names
from brainhost.mock.scenarios import SCENARIOS
from tests.manual.test_commands import PROGRAM

# Users get the other classes, and do not make them.
MADE_BY_USERS = ("Client", "Game", "Limits")


def words_of_command(command):
    yield f"needs:{sum(each.required for each in command.params)}"
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for place, each in enumerate(arguments, 1):
        yield f"{place}:{each.metavar.strip('.')}{'...' * (each.nargs < 0)}"
    for each in (each for each in command.params if each not in arguments):
        yield from (flag + "=" * (not each.is_flag) + "..." * each.multiple for flag in each.opts)


def words_of_function(function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    yield f"needs:{sum(each.default is each.empty and each.kind != each.VAR_KEYWORD for each in parameters)}"
    for place, each in enumerate(parameters, 1):
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD):
            yield f"{place}:{each.name}"
        if each.kind != each.POSITIONAL_ONLY:
            yield "**" if each.kind == each.VAR_KEYWORD else f"{each.name}="


def surface():
    found = {"brainhost": [*words_of_command(PROGRAM)]}
    found |= {f"brainhost {name}": [*words_of_command(each)] for name, each in PROGRAM.commands.items()}
    found["brainhost demo"] += SCENARIOS
    found["brainhost install"] += Engine
    found["brainhost init"] += example_names()
    for name in brainhost.__all__:
        value = getattr(brainhost, name)
        is_called = name in MADE_BY_USERS or inspect.isfunction(value)
        found[name] = [*words_of_function(value)] if is_called else []
        for member in [*vars(value), *getattr(value, "__dataclass_fields__", ())]:
            method = getattr(value, member, None)
            found[f"{name}.{member}"] = [*words_of_function(method)] if inspect.isfunction(method) else []
    return found | {f"RequestError.{member}": [] for member in vars(brainhost.RequestError("", ""))}


def test_nothing_that_was_public_is_gone_or_used_in_another_way():
    today = surface()
    for line in Path(__file__).with_name("public_surface.txt").read_text(encoding="utf-8").splitlines():
        name, _, words = line.partition("  ")
        assert name in today
        assert set(words.split()) - set(today[name]) == set(), name
