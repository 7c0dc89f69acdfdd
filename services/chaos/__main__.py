"""`python -m chaos` runs the services under faults on each bus. It exits with 1 if a promise was broken."""

import shutil
import signal
import sys
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Annotated, Literal

import cyclopts

from chaos.audit import final_accuracy
from chaos.processes import ChaosError
from chaos.trial import FaultTrial, Plan
from local_kafka.broker import BrokerError, free_port, loopback_settings, running_broker

Setup = Literal["sqlite", "kafka", "replicas"]
ACCURACY_TOLERANCE = 0.01


def main(*setups: Setup, plan: Annotated[Plan, cyclopts.Parameter(name="*")] = Plan()) -> None:  # noqa: B008
    """Kill and freeze the services, then audit the log. `replicas` is Kafka with three learners."""
    folder, passed = Path(mkdtemp(prefix="altext-chaos-")), True
    print(f"Logs are in {folder}, and stay there if a promise is broken.", flush=True)
    calm = replace(plan, faults=0, broken=False)
    with FaultTrial(str(folder / "bus"), "calm", folder / "calm", calm) as trial:
        undisturbed = final_accuracy(trial.run().log)
    for setup in setups or ("sqlite", "kafka", "replicas"):
        passed &= _passes(setup, plan, folder, undisturbed)
    if not passed:
        sys.exit(1)
    shutil.rmtree(folder)


def _passes(setup: Setup, plan: Plan, folder: Path, undisturbed: float) -> bool:
    with ExitStack() as stack:
        bus, started = str(folder / "bus"), time.monotonic()
        if setup != "sqlite":
            port = free_port()
            stack.enter_context(running_broker(folder / f"{setup}-broker", port, loopback_settings(port)))
            bus = f"kafka://127.0.0.1:{port}"
        outcome = stack.enter_context(
            FaultTrial(bus, setup, folder / setup, plan, 3 if setup == "replicas" else 1)
        ).run()
    accuracy, breaches = final_accuracy(outcome.log), outcome.breaches
    if accuracy < undisturbed - ACCURACY_TOLERANCE:
        breaches.append("The final accuracy is more than a point below the undisturbed run's.")
    print(f"\n{setup}, in {time.monotonic() - started:.0f} seconds")
    print("  faults:", ", ".join(f"{count} {kind}" for kind, count in sorted(outcome.faults.items())))
    print("  log:", ", ".join(f"{len(entries):,} {topic}" for topic, entries in outcome.log.items()))
    print(f"  final accuracy: {accuracy:.4f}, and {undisturbed:.4f} undisturbed")
    print(f"  {len(breaches)} breaches", *breaches[:10], sep="\n    ", flush=True)
    return not breaches


signal.signal(signal.SIGTERM, signal.default_int_handler)
try:
    cyclopts.run(main)
except (BrokerError, ChaosError) as error:
    sys.exit(str(error))
