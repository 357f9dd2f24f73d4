"""What the commands' declarations share."""

from typing import Annotated, Any

import typer


def option(text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=text, metavar=metavar, show_default=False)


def switch(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


ApiKeyEnv = Annotated[
    str | None, option("The environment variable that holds the model server's key.", "NAME")
]
PolicyName = Annotated[
    str | None, option("For vla: the policy's name. Default: the server's own.", "NAME")
]
PolicyJoints = Annotated[
    str | None, option("For vla: absolute, relative or velocity, unless the server says.", "SPACE")
]
RobotDir = Annotated[
    str | None, option("For molmospaces: a robot to use in place of its download.", "DIR")
]
