"""The command reference is generated from the help texts."""

import click
import pytest

from creak.cli.main import creak


@pytest.mark.parametrize("name", creak.list_commands(None))
def test_command_and_its_options_have_help_texts(name):
    command = creak.get_command(None, name)
    options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]
    assert command.help and options
    assert [option.name for option in options if not option.help] == []
