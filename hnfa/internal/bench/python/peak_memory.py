"""Run the command that the arguments spell, and report its time and its peak resident memory."""

import json
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    json.dump({"seconds": seconds, "bytes": unit * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}, sys.stdout)
