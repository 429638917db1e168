"""`wekaclust schemes`."""

import click

from wekaclust.cli.console import write_output
from wekaclust.cli.scheme_help import summary
from wekaclust.scheme import registry


@click.command("schemes", short_help="List the schemes.")
def command() -> None:
    """List the schemes by kind. `wekaclust SCHEME --help` shows the options of one."""
    page = click.HelpFormatter(max_width=120)
    for kind, names in registry.SCHEMES.items():
        with page.section(f"{kind.capitalize()}s"):
            page.write_dl([(registry.short_name(name), summary(name)) for name in names])
    write_output(page.getvalue())
