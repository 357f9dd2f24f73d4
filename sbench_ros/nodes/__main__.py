"""`python -m sbench_ros.nodes PROCESS`, which is how `sbench run` starts the graph."""

import sys

from sbench_ros.nodes import main

sys.exit(main(sys.argv.pop(1)))
