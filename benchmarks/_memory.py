import sys
from subprocess import check_output

# A child's peak starts at its parent's, so a small process in between does the measuring.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def peak_megabytes(*command: object, environment: dict[str, str] | None = None) -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    measuring = [sys.executable, "-c", MEASURE, *map(str, command)]
    return int(check_output(measuring, env=environment)) * unit / 1e6
