"""The import-linter contract that keeps a module with a leading underscore inside its package."""

import re

from grimp import ImportGraph
from importlinter import Contract, ContractCheck, output

_GENERATED = ("sbench_ros.action", "sbench_ros.msg", "sbench_ros.srv")


class PrivateModules(Contract):
    def check(self, graph: ImportGraph, verbose: bool) -> ContractCheck:
        breaches = [
            f"{importer} -> {module}"
            for module in sorted(graph.find_descendants("sbench_ros"))
            if (private := re.match(r"(.*)\._[a-z]", module)) and private[1] not in _GENERATED
            for importer in graph.find_modules_that_directly_import(module)
            if not f"{importer}.".startswith(f"{private[1]}.")
        ]
        return ContractCheck(kept=not breaches, metadata={"breaches": breaches})

    def render_broken_contract(self, check: ContractCheck) -> None:
        for breach in check.metadata["breaches"]:
            output.print_error(breach)
