"""`completion`."""

import click
from click.shell_completion import get_completion_class

from localagent.cli.terminal import say


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes a shell complete commands, options and model names."""
    script = get_completion_class(shell)
    assert script
    say(script(context.find_root().command, {}, "localagent", "_LOCALAGENT_COMPLETE").source())
