"""Gives a graph a ROS domain of its own, and the environment that its processes need."""

import socket
from dataclasses import dataclass

from sbench_ros.config.environment import (
    check_environment,
    dds_variables,
    named_domain,
    process_variables,
)
from sbench_ros.core.errors import InputError
from sbench_ros.runner.shared_memory import free_dead_memory

# Linux hands out the ports of higher domains to other programs.
_DOMAINS = range(101, 0, -1)


@dataclass(frozen=True)
class Domain:
    """A claimed ROS domain. The claim is an open socket, so it always ends with the process."""

    id: int
    claim: socket.socket

    def environment(self, discovery: str) -> dict[str, str]:
        """The variables to set for the graph's processes. Raises `InputError`."""
        check_environment(discovery)
        return self.exports(discovery) | process_variables()

    def exports(self, discovery: str) -> dict[str, str]:
        """The variables that a user's node needs to join the graph."""
        return {"ROS_DOMAIN_ID": str(self.id)} | dds_variables(discovery)


def claim_domain(*, fall_back: bool) -> Domain:
    """Claim the domain in ROS_DOMAIN_ID, or with `fall_back` any that is free of our graphs."""
    named = named_domain()
    wanted = [named or 0] if named is not None or not fall_back else []
    for domain in [*wanted, *(_DOMAINS if fall_back else ())]:
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0sbench_ros/domain/{domain}")
        except OSError:
            claim.close()
        else:
            free_dead_memory(domain)
            return Domain(domain, claim)
    taken = "every ROS domain" if fall_back else f"ROS domain {wanted[0]}"
    raise InputError(f"another sbench_ros graph has {taken}; set ROS_DOMAIN_ID to a free one")
