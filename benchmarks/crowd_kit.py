"""crowd-kit's side of `benchmarks.combining`, in an environment of its own. Votes in, labels out, as JSON."""

import json
import sys
import time
from importlib import import_module

METHODS = ("MajorityVote", "DawidSkene", "OneCoinDawidSkene")

if __name__ == "__main__":
    aggregation = import_module("crowdkit.aggregation")
    votes = import_module("pandas").DataFrame(json.load(sys.stdin), columns=["task", "worker", "label"])
    outcomes = {}
    for name in METHODS:
        # Its first call loads much of pandas.
        getattr(aggregation, name)().fit_predict(votes[:50])
        started = time.process_time()
        labels = getattr(aggregation, name)().fit_predict(votes)
        outcomes[f"crowd-kit {name}"] = labels.to_dict(), time.process_time() - started
    json.dump(outcomes, sys.stdout)
