"""`python -m local_kafka FOLDER PORT` runs a broker until Ctrl-C or SIGTERM."""

import signal
import sys
from contextlib import suppress
from pathlib import Path

from local_kafka.broker import BrokerError, loopback_settings, running_broker

folder, port = Path(sys.argv[1]).resolve(), int(sys.argv[2])
signal.signal(signal.SIGTERM, signal.default_int_handler)
print("Starting Kafka. The first start downloads it.", flush=True)
try:
    with suppress(KeyboardInterrupt), running_broker(folder, port, loopback_settings(port)) as broker:
        print(
            f"Ready: pass --bus kafka://127.0.0.1:{port}. Data is kept in {folder}. Ctrl-C stops.", flush=True
        )
        if broker.process.wait():
            sys.exit(f"Kafka has stopped. See {folder / 'broker.log'}.")
except BrokerError as error:
    sys.exit(str(error))
