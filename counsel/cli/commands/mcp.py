import os

import click

from counsel.cli.output import verbatim
from counsel.core.settings import load_settings
from counsel.mcp.quick_start import serve


@click.command("mcp")
@click.option(
    "--project",
    metavar="PATH|NAME",
    help="Serve this project, for an agent that starts servers elsewhere.",
)
@click.option("--all-projects", is_flag=True, help="Serve every project, not only this one.")
@click.option("--setup", is_flag=True, help="Print the commands that register it, and stop.")
def command(project: str | None, all_projects: bool, setup: bool) -> None:
    """Let an agent read this project's record, over MCP on stdio.

    That agent's vendor will see what it reads. `counsel setup` registers it. So does a command
    that --setup prints, which carries COUNSEL_HOME, and so your exclusions.
    """
    if project and all_projects:
        raise click.UsageError("Give --project or --all-projects, not both.")
    if setup:
        from counsel.mcp.registration import registrations

        scope = ["--project", project] if project else ["--all-projects"] if all_projects else []
        verbatim("\n".join(registrations(scope).values()))
        return
    settings, served, folder = load_settings(), None, ""
    if project and not os.path.isdir(project):
        from counsel.cli.stores import synced_store
        from counsel.sessions.filters import chosen_project

        served = chosen_project(synced_store()[0], project)
    elif not all_projects:
        served = folder = os.path.realpath(project or ".")

    def run_sdk() -> None:
        from counsel.mcp.access import Access
        from counsel.mcp.server import build_server

        build_server(Access(settings, served, folder)).run("stdio")

    serve(run_sdk)
